-- One row per case, posterior draw and listed label. Empty unless the run had --keep-draws.
-- Name: reserved
-- Reads: _plausibly.fits, _plausibly.fitted_labels
--   run_id: The latest published run.
--   case_id: The case.
--   draw: Number of the draw, from 1.
--   label: A label that a reader of the case listed.
--   plausibility: The label's share in this draw. What is left of 1 belongs to unlisted labels.

select
    {{ run_id() }} as run_id,
    fits.case_id,
    unnest(range(1, len(labels.draws) + 1)) as draw,
    labels.label,
    unnest(labels.draws)::double as plausibility
from _plausibly.fits
inner join _plausibly.fitted_labels as labels
    on fits.since_run = labels.since_run and fits.case_id = labels.case_id
where {{ held('fits') }} and labels.draws is not null
