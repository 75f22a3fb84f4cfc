-- All the ballots, as the one unit to learn from.
-- Reads: {ballots}

select sum({{ digest('choice') }})::varchar as content_hash, count(*) as size
from {{ ballots }}
having count(*) > 0
