-- The `stored` learning, and whether the input is still near it: its options and known labels are
-- the same, and less than the share $most of the units has changed since.
-- Reads: {fresh}, {results}, {stored}, {units}

select
    stored.*,
    stored.basis = fresh.basis
    and (greatest(stored.{{ size }}, fresh.{{ size }}) - $n_learned - unchanged.n) / stored.{{ size }} < $most as is_near
from {{ stored }} as stored
cross join {{ fresh }} as fresh
cross join (
    select count(*) as n
    from {{ results }} as results
    semi join {{ units }} as units on {{ same(key + ['content_hash'], 'results', 'units') }}
    where results.since_run <= (select since_run from {{ stored }})
) as unchanged
