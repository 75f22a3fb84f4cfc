-- One row: how well prediction_sets does on the cases that are held out.
-- Parameters: model, coverage, target := 'plausibility', holdout := 0.5
-- Reads: _plausibly.catalogue, intermediate/conformal/cases, intermediate/conformal/scores
-- Reads: intermediate/conformal/targets, intermediate/conformal/threshold
-- Reads: intermediate/conformal/weights
--   threshold: The lowest score that a label in a set has.
--   coverage: Mean share of the target that a held-out case's set holds.
--   mean_size: Mean number of labels in those sets.
--   n_cases: Cases held out.

with scored as {{ ref('intermediate/conformal/scores') }},
listed as {{ ref('intermediate/conformal/targets', scores='scored') }},
judged as {{ ref('intermediate/conformal/cases', targets='listed') }},
weighted as {{ ref('intermediate/conformal/weights', scores='scored', targets='listed', cases='judged') }},
calibration as {{ ref('intermediate/conformal/threshold', scores='scored', cases='judged', weights='weighted') }},
catalogued as (select catalogue.label from _plausibly.catalogue where {{ held('catalogue') }}),

held_out as (select nullif(count(*), 0) as n_cases from judged where not judged.calibrated_on),

members as (
    select coalesce(sum(weighted.weight), 0) as weight, count(*) as n_labels
    from weighted, calibration
    where not weighted.calibrated_on and weighted.score >= calibration.threshold
)

select
    calibration.threshold,
    case
        when isfinite(calibration.threshold) then members.weight
        else held_out.n_cases
    end / held_out.n_cases as coverage,
    case
        when isfinite(calibration.threshold) then members.n_labels
        else held_out.n_cases * (select count(*) from catalogued)
    end / held_out.n_cases as mean_size,
    coalesce(held_out.n_cases, 0) as n_cases
from calibration, held_out, members
