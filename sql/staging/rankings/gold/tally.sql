-- One row, with what a run has to say about the gold.
-- Reads: {chosen}, {matched}, {sound}

select
    count(*) as used,
    (select count(*) from {{ matched }} where fault is null) - count(*) as unranked,
    coalesce(
        list(distinct label order by label) filter (label not in (select label from {{ chosen }})),
        []
    ) as unchosen
from {{ sound }}
