-- The changed units, dealt into batches of about $batch_rows rows by their content alone. Units of
-- one shape stay together, unless they fill a batch themselves, so that they are sampled once.
-- Reads: {units}

with named as (
    select
        *,
        {{ digest('concat(' ~ (['content_hash'] + key) | join(', ') ~ ')') }}::ubigint as identity
    from {{ units }}
    where changed
),

lined_up as (
    select *, (sum(n_rows) over (order by shape, identity) - n_rows)::bigint as rows_before from named
),

counted as (select *, rows_before - min(rows_before) over (partition by shape) as rows_alike from lined_up)

select
    {% for column in key %}{{ column }}, {% endfor %}identity, size, bulk,
    ((rows_before - rows_alike % $batch_rows) // $batch_rows)::integer as batch
from counted
