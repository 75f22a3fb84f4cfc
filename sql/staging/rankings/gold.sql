-- Each gold label, with the catalogue's spelling and any fault.
-- Reads: {answers}, {matches}

with matched as (
    select distinct answers.case_id, matches.label, matches.fault
    from {{ answers }} as answers
    inner join {{ matches }} as matches on answers.label = matches.spelling
)

select
    case_id,
    label,
    case
        when case_id is null then 'case_id is blank'
        when count(*) over its_case > 1 then format(
            'it has {} gold labels; keep one', count(*) over its_case
        )
        else fault
    end as fault
from matched
window its_case as (partition by case_id)
