-- One row per predicted case and label in its set. Sets hold this share of the target, on average.
-- Parameters: model, coverage, target := 'plausibility', holdout := 0
-- Reads: _plausibly.catalogue, intermediate/conformal
--   case_id: The case.
--   label: A label in its set.
--   score: The model's score of that label. NULL if it gave none.
--   calibrated_on: Whether the case helped to choose the threshold.

with scored as {{ ref('intermediate/conformal') }}

select case_id, label, score, calibrated_on is true as calibrated_on
from scored
where label is not null

union all

-- If the scored labels can't give the coverage, a set is the whole catalogue.
select case_id, label, null, calibrated_on is true
from (select case_id, calibrated_on from scored where label is null and threshold = '-infinity'::double)
cross join {{ published('catalogue') }}
anti join scored using (case_id, label)
