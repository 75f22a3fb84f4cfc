-- One row per case and category of labels. Empty if the catalogue has no categories.
-- Reads: _plausibly.catalogue, intermediate/fits, intermediate/fitted_labels
--   case_id (key): The case.
--   category (key): A category of the catalogue, or NULL for the labels that have none.
--   plausibility: Summed plausibility of its labels, unlisted ones included. Sums to 1 in a case.
--   p_top1: Chance that the most plausible label, or if the run learned the true one, is in this category. Sums to 1 in a case.

with categories as (
    select category, count(*) as n_labels
    from {{ published('catalogue') }}
    group by category
    qualify count(category) over () > 0
),

listed as (
    select
        case_id,
        category,
        count(*) as n_labels,
        sum(plausibility) as plausibility,
        sum(p_top1) as p_top1
    from {{ ref('intermediate/fitted_labels') }}
    inner join {{ published('catalogue') }} using (label)
    group by case_id, category
)

select
    fits.case_id,
    categories.category,
    (categories.n_labels - coalesce(listed.n_labels, 0)) / fits.n_sharing as of_unlisted,
    coalesce(listed.plausibility, 0) + of_unlisted * fits.unlisted_plausibility as plausibility,
    coalesce(listed.p_top1, 0) + of_unlisted * fits.unlisted_p_top1 as p_top1
from {{ ref('intermediate/fits') }} as fits
cross join categories
left join listed
    on fits.case_id = listed.case_id and categories.category is not distinct from listed.category
