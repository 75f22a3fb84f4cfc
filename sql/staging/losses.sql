-- One row: how many things are published, and how many of them the input no longer has.
-- Reads: {published}, {staged}

select
    count(*) as published,
    count(*) filter (not exists (from {{ staged }} as staged where {{ same(key, 'staged', 'published') }}))
        as removed
from {{ published }} as published
