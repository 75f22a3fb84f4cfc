-- One part of the predictions: a row per model, case and label, with its fault. A NaN is no score.
-- Reads: {answers}, {matches}

with typed as (
    select
        given.model,
        given.case_id,
        coalesce(matches.label, given.label) as label,
        try_cast(given.score as double) as score,
        matches.fault as stray
    from {{ answers }} as given
    inner join {{ matches }} as matches on given.label = matches.spelling
    where {{ in_part('given.case_id') }} and isnan(try_cast(given.score as double)) is not true
)

select
    model, case_id, label,
    min(score) as score,
    min(stray) as stray,
    case
        when model is null then 'model is blank'
        when case_id is null then 'case_id is blank'
        when count(score) < count(*) then format('the score of "{}" is not a number', label)
        when min(score) != max(score) then format('label "{}" has two scores', label)
    end as fault
from typed
group by model, case_id, label
