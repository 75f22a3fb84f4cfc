-- One row per predicted case and label in its set. Sets hold this share of the target, on average.
-- Parameters: model, coverage, target := 'plausibility', holdout := 0

with ${parts/conformal},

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
