-- One row per case and catalogue label. Computed on reading, so filter it by case.
-- Name: reserved
-- Exported: no
-- Reads: _plausibly.catalogue, _plausibly.fits, _plausibly.fitted_labels
--   run_id: The latest published run.
--   case_id: The case.
--   label: A label of the catalogue.
--   plausibility: Posterior mean of the label's share. Sums to 1 in a case.
--   p_top1: Chance of being the most plausible label, or if the run learned the true one. Sums to 1 in a case.
--   listed: Whether a reader of the case listed the label.

select
    {{ run_id() }} as run_id,
    fits.case_id,
    catalogue.label,
    coalesce(labels.plausibility, {{ unlisted_share('fits.unlisted_plausibility') }})
        as plausibility,
    coalesce(labels.p_top1, {{ unlisted_share('fits.unlisted_p_top1') }}) as p_top1,
    coalesce(labels.listed, labels.label is not null) as listed
from _plausibly.fits
inner join _plausibly.catalogue on fits.analysis = catalogue.analysis
left join _plausibly.fitted_labels as labels
    on
        fits.since_run = labels.since_run
        and fits.case_id = labels.case_id
        and catalogue.label = labels.label
where {{ held('fits') }} and catalogue.until_run is null
