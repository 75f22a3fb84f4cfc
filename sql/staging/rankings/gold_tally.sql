-- One row, with what a run has to say about the gold.
-- Reads: {catalogue}, {gold}, {sound}

select
    count(*) as used,
    (select count(*) from {{ gold }} where fault is null) - count(*) as unranked,
    coalesce(
        list(distinct label order by label) filter (label not in (select label from {{ catalogue }})),
        []
    ) as unchosen
from {{ sound }}
