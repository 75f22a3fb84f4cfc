-- The changed units, dealt into batches of about $batch_rows rows by their content alone. Units of
-- one shape stay together, unless they fill a batch themselves, so that they are sampled once.
-- Reads: {units}

with named as (
    select *, concat(content_hash{% for column in key %}, {{ column }}{% endfor %}) as identity
    from {{ units }}
    where changed
),

counted as (
    select
        *,
        sum(n_rows) over (order by shape, identity) - n_rows as rows_before,
        sum(n_rows) over (partition by shape order by identity) - n_rows as rows_alike
    from named
)

select
    {% for column in key %}{{ column }}, {% endfor %}identity, size, n_rows, bulk,
    ((rows_before - rows_alike % $batch_rows) // $batch_rows)::integer as batch
from counted
