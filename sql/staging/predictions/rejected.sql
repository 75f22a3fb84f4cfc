-- The predictions that are left out, and those that stay with a label outside the catalogue. To
-- drop such a label would move the next one up, and to drop its prediction would hide a miss.
-- Reads: {scores}

select
    case_id,
    model,
    coalesce(min(fault), concat(
        min(stray),
        '. It counts as a wrong guess',
        case when count(stray) > 1 then format(' (1 of {:,} such labels)', count(stray)) end
    )) as fault
from {{ scores }}
where fault is not null or stray is not null
group by model, case_id
