-- The first rejects of each kind.
-- Reads: marts/rejects

select kind, id, reader_id, reason
from {{ ref('marts/rejects') }}
qualify row_number() over (partition by kind order by id, reader_id, round) <= 10
order by kind desc, id, reader_id
