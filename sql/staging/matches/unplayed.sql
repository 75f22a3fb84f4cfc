-- The sound matches that are still to come. One that several readers are to judge is nobody's.
-- Reads: {typed}

select
    * exclude (winner, weight, reader_id, case_id, has_time, fault),
    case when count(distinct reader_id) = 1 then min(reader_id) end as reader_id
from {{ typed }}
where fault is null and winner is null
group by all
order by all
