-- One row: the summed size of a model's units, by whether they changed.
-- Reads: {units}

select
    coalesce(sum(size) filter (changed), 0) as changed,
    coalesce(sum(size) filter (not changed), 0) as unchanged
from {{ units }}
