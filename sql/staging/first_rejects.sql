-- The first twenty of a model's rejects, each with how many there are.
-- Reads: {rejects}

select id, reader_id, reason, count(*) over () as n
from {{ rejects }}
order by id, reader_id, round
limit 20
