-- The sound rankings, as history keeps them.
-- Reads: {places}

select case_id, reader_id, round, label, place, weight::bigint as weight, omitted
from {{ places }}
where fault is null
