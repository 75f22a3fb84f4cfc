-- The steps that the prediction-set macros share. `model`, `coverage`, `target` and `holdout` are
-- their parameters. Monte Carlo conformal prediction, with each label weighted and none drawn.

scored as (
    select predictions.case_id, predictions.label, predictions.score, predictions.in_catalogue
    from _plausibly.predictions
    where ${held predictions} and predictions.model = model
),

predicted as (select distinct scored.case_id from scored),

catalogued as (select catalogue.label from _plausibly.catalogue where ${held catalogue}),

listed as (
    select
        labels.case_id,
        labels.label,
        case target
            when 'plausibility' then labels.plausibility
            when 'listed' then labels.plausibility
                / sum(labels.plausibility) over (partition by labels.case_id)
            when 'irn' then labels.irn
        end as weight
    from (${views/plausibilities}) as labels
    where labels.case_id in (select predicted.case_id from predicted)
),

-- md5 holds out the same cases in every release of DuckDB.
judged as (
    select
        fits.case_id,
        case target
            when 'plausibility' then fits.unlisted_plausibility / greatest(fits.n_unlisted, 1)
            else 0
        end as unlisted_weight,
        ('0x' || left(md5(fits.case_id), 8))::bigint / 4294967296 >= holdout as calibrated_on
    from _plausibly.fits
    where
        ${held fits}
        and fits.case_id in (select listed.case_id from listed where listed.weight is not null)
),

weighted as (
    select
        scored.score,
        judged.calibrated_on,
        coalesce(listed.weight, judged.unlisted_weight) as weight
    from scored
    inner join judged on scored.case_id = judged.case_id
    left join listed on scored.case_id = listed.case_id and scored.label = listed.label
    where scored.in_catalogue
),

-- Counted from the top, so that the weight of labels with no score is below every threshold.
cumulative as (
    select weighted.score, sum(weighted.weight) over (order by weighted.score desc) as weight
    from weighted
    where weighted.calibrated_on and weighted.weight > 0
),

highest as (
    select max(cumulative.score) as score
    from cumulative
    where cumulative.weight + 1e-9 >= coverage::double * (
        select count(*) filter (judged.calibrated_on) + 1 from judged
    )
),

calibration as (
    select
        case
            when not exists (select 1 from scored) then error(concat(
                'There is no model ', coalesce(model::varchar, 'NULL'), '. The view model_scores ',
                'lists them. A model that was just loaded needs a run.'
            ))
            when (coverage > 0 and coverage <= 1) is not true
                then error('coverage should be above 0 and at most 1, as in 0.9.')
            when (holdout >= 0 and holdout < 1) is not true
                then error('holdout should be 0 or more and below 1, as in 0.5.')
            when (target in ('plausibility', 'listed', 'irn')) is not true
                then error('target should be ''plausibility'', ''listed'' or ''irn''.')
            else coalesce(highest.score, '-infinity'::double)
        end as threshold
    from highest
)
