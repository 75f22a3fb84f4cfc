-- A model's units, each with whether it must be sampled, and with any column for batching that it lacks.
-- Reads: {before}, {units}

select
    units.* replace (coalesce(units.size, 1) as size, coalesce(units.n_rows, 1) as n_rows),
    $full or units.content_hash is distinct from before.content_hash as changed
from (
    from {{ units }}
    union all by name
    (select 1 as size, 1 as n_rows, '' as shape, 0 as bulk limit 0)
) as units
left join {{ before }} as before on {{ same(key, 'units', 'before') }}
