-- One row per case and category of labels. Empty if the catalogue has no categories.
-- Reads: _plausibly.catalogue, _plausibly.fits, intermediate/fitted_labels
--   run_id: The latest published run.
--   case_id: The case.
--   category: A category of the catalogue, or NULL for the labels that have none.
--   plausibility: Summed plausibility of its labels, unlisted ones included. Sums to 1 in a case.
--   p_top1: Chance that the most plausible label, or if the run learned the true one, is in this category. Sums to 1 in a case.

with categories as (
    select catalogue.category, count(*) as n_labels
    from _plausibly.catalogue
    where {{ held('catalogue') }}
    group by catalogue.category
    qualify count(catalogue.category) over () > 0
),

listed as (
    select
        labels.case_id,
        catalogue.category,
        count(*) as n_labels,
        sum(labels.plausibility) as plausibility,
        sum(labels.p_top1) as p_top1
    from {{ ref('intermediate/fitted_labels') }} as labels
    inner join _plausibly.catalogue on labels.label = catalogue.label
    where {{ held('catalogue') }}
    group by labels.case_id, catalogue.category
),

shares as (
    select
        fits.case_id,
        categories.category,
        listed.plausibility,
        listed.p_top1,
        fits.unlisted_plausibility,
        fits.unlisted_p_top1,
        {{ unlisted_share('(categories.n_labels - coalesce(listed.n_labels, 0))') }} as of_unlisted
    from _plausibly.fits
    cross join categories
    left join listed
        on fits.case_id = listed.case_id and categories.category is not distinct from listed.category
    where {{ held('fits') }}
)

select
    {{ run_id() }} as run_id,
    case_id,
    category,
    coalesce(plausibility, 0) + of_unlisted * unlisted_plausibility as plausibility,
    coalesce(p_top1, 0) + of_unlisted * unlisted_p_top1 as p_top1
from shares
