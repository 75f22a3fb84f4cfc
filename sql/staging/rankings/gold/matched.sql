-- Each gold label, with the catalogue's spelling and any fault.
-- Reads: {answers}, {matches}

with labelled as (
    select distinct answers.case_id, matches.label, matches.fault
    from {{ answers }} as answers
    inner join {{ matches }} as matches on answers.label = matches.spelling
)

select
    case_id,
    label,
    case
        when case_id is null then 'case_id is blank'
        when count(*) over of_case > 1 then format('it has {} gold labels; keep one', count(*) over of_case)
        else fault
    end as fault
from labelled
window of_case as (partition by case_id)
