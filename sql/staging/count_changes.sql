-- One row: how much those units stand for, by whether they changed.
-- Reads: {units}

select
    coalesce(sum(size) filter (changed), 0) as changed,
    coalesce(sum(size) filter (not changed), 0) as unchanged
from {{ units }}
