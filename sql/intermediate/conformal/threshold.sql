-- The highest score that gives the macro's parameter `coverage`, or an error about its parameters.
-- Reads: {cases}, {scores}, {weights}

-- Counted from the top, so that the weight of labels with no score is below every threshold.
with cumulative as (
    select weighted.score, sum(weighted.weight) over (order by weighted.score desc) as weight
    from {{ weights }} as weighted
    where weighted.calibrated_on and weighted.weight > 0
),

highest as (
    select max(cumulative.score) as score
    from cumulative
    where cumulative.weight + 1e-9 >= coverage::double * (
        select count(*) filter (judged.calibrated_on) + 1 from {{ cases }} as judged
    )
)

select
    case
        when not exists (select 1 from {{ scores }}) then error(concat(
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
