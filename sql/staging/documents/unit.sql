-- The documents as one unit, since each one's label depends on all. No row if there are none.
-- Reads: {documents}

select
    md5(concat($fingerprint, sum({{ digest('content') }}))) as content_hash,
    count(*) as size,
    count(*) as n_rows,
    '' as shape,
    0 as bulk
from {{ documents }}
having count(*) > 0
