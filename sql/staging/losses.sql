-- One row: how many things are published, and how many of them the input no longer has.
-- Reads: {before}, {staged}

select
    count(*) as published,
    count(*) filter (not exists (from {{ staged }} as staged where staged.{{ id }} = before.{{ id }})) as removed
from {{ before }} as before
