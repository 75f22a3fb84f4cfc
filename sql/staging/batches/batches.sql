-- One row per batch, with a hash of its units. The bulkiest unit goes first: if it is past a limit,
-- the run stops before it has sampled others.
-- Reads: {dealt}

select
    batch,
    md5(sum(identity)::varchar) as content_hash,
    sum(size) as size
from {{ dealt }}
group by batch
order by max(bulk) desc, batch
