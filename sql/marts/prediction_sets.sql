-- One row per predicted case and label in its set. Sets hold this share of the target, on average.
-- Parameters: model, coverage, target := 'plausibility', holdout := 0
-- Reads: _plausibly.catalogue, intermediate/conformal/cases, intermediate/conformal/scores
-- Reads: intermediate/conformal/targets, intermediate/conformal/threshold
-- Reads: intermediate/conformal/weights
--   case_id: The case.
--   label: A label in its set.
--   score: The model's score of that label. NULL if it gave none.
--   calibrated_on: Whether the case helped to choose the threshold.

with scored as {{ ref('intermediate/conformal/scores') }},
listed as {{ ref('intermediate/conformal/targets', scores='scored') }},
judged as {{ ref('intermediate/conformal/cases', targets='listed') }},
weighted as {{ ref('intermediate/conformal/weights', scores='scored', targets='listed', cases='judged') }},
calibration as {{ ref('intermediate/conformal/threshold', scores='scored', cases='judged', weights='weighted') }},
catalogued as (select catalogue.label from _plausibly.catalogue where {{ held('catalogue') }}),
predicted as (select distinct scored.case_id from scored),

members as (
    select scored.case_id, scored.label, scored.score
    from scored, calibration
    where scored.in_catalogue and scored.score >= calibration.threshold

    union all

    -- If the scored labels can't give the coverage, a set is the whole catalogue.
    select everywhere.case_id, catalogued.label, null
    from (
        select predicted.case_id
        from calibration
        left join predicted on true
        where calibration.threshold = '-infinity'::double
    ) as everywhere
    cross join catalogued
    anti join scored on everywhere.case_id = scored.case_id and catalogued.label = scored.label
)

select
    members.case_id,
    members.label,
    members.score,
    coalesce(judged.calibrated_on, false) as calibrated_on
from members
left join judged on members.case_id = judged.case_id
