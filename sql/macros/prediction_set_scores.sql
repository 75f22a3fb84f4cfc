-- One row: how well prediction_sets does on the cases that are held out.
-- Parameters: model, coverage, target := 'plausibility', holdout := 0.5

with ${parts/conformal},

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
