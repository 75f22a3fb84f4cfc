-- The scores of the macro's parameter `model` that reach the threshold, which is the highest that gives
-- its `coverage`, and a row with no label for each predicted case. `calibrated_on` is NULL in a case
-- that has no `target`, and false in the `holdout`.
-- Reads: _plausibly.predictions, intermediate/fits, intermediate/fitted_labels

with scored as (
    select case_id, label, score, in_catalogue
    from {{ published('predictions') }} as predictions
    where predictions.model = model
),

targets as (
    select
        case_id,
        label,
        case target
            when 'plausibility' then plausibility
            when 'listed'
                then plausibility * listed::integer / sum(plausibility) filter (listed) over (partition by case_id)
            when 'irn' then irn
        end as weight
    from {{ ref('intermediate/fitted_labels') }}
    semi join scored using (case_id)
),

cases as (
    select
        case_id,
        case target when 'plausibility' then unlisted_plausibility / n_sharing else 0 end as unlisted_weight,
        -- md5 holds out the same cases in every release of DuckDB.
        ('0x' || left(md5(case_id), 8))::bigint / 4294967296 >= holdout as calibrated_on
    from {{ ref('intermediate/fits') }}
    semi join (from targets where weight is not null) using (case_id)
),

-- Monte Carlo conformal prediction would draw labels by these weights; weighting them gives its average.
weighted as (
    select score, coalesce(weight, unlisted_weight) as weight
    from scored
    inner join cases using (case_id)
    left join targets using (case_id, label)
    where calibrated_on and in_catalogue
),

-- Counted from the top, so that the weight of labels with no score is below every threshold.
cumulative as (select score, sum(weight) over (order by score desc) as weight from weighted where weight > 0),

highest as (
    select max(score) as score
    from cumulative
    where weight + 1e-9 >= coverage::double * (select count(*) filter (calibrated_on) + 1 from cases)
),

calibration as (
    select
        case
            when not exists (from scored) then error(concat(
                'There is no model ', coalesce(model::varchar, 'NULL'), '. The view model_scores ',
                'lists them. A model that was just loaded needs a run.'
            ))
            when (coverage > 0 and coverage <= 1) is not true
                then error('coverage should be above 0 and at most 1, as in 0.9.')
            when (holdout >= 0 and holdout < 1) is not true
                then error('holdout should be 0 or more and below 1, as in 0.5.')
            when (target in ('plausibility', 'listed', 'irn')) is not true
                then error('target should be ''plausibility'', ''listed'' or ''irn''.')
            else coalesce(score, '-infinity'::double)
        end as threshold
    from highest
)

select threshold, case_id, calibrated_on, label, score, coalesce(weight, unlisted_weight) as weight
from (from scored where in_catalogue and score >= (from calibration))
left join cases using (case_id)
left join targets using (case_id, label)
cross join calibration

union all by name

select threshold, case_id, calibrated_on
from calibration
left join (select distinct case_id from scored) on true
left join cases using (case_id)
