-- One row per case and catalogue label. Computed on reading, so filter it by case.
-- Exported: no
-- Reads: _plausibly.catalogue, _plausibly.fitted_labels, intermediate/fits
--   case_id: The case.
--   label: A label of the catalogue.
--   plausibility: Posterior mean of the label's share. Sums to 1 in a case.
--   p_top1: Chance of being the most plausible label, or if the run learned the true one. Sums to 1 in a case.
--   listed: Whether a reader of the case listed the label.

select
    fits.case_id,
    catalogue.label,
    coalesce(labels.plausibility, fits.unlisted_plausibility / fits.n_sharing) as plausibility,
    coalesce(labels.p_top1, fits.unlisted_p_top1 / fits.n_sharing) as p_top1,
    coalesce(labels.listed, labels.label is not null) as listed
from {{ ref('intermediate/fits') }} as fits
cross join {{ published('catalogue') }} as catalogue
left join _plausibly.fitted_labels as labels
    on fits.since_run = labels.since_run and fits.case_id = labels.case_id and catalogue.label = labels.label
