-- The documents as one unit, since each one's label depends on all. No row if there are none.
-- Reads: {documents}, {sample}

-- A corpus that was calibrated on the hidden labels of one class alone is labelled again.
with method as (
    select concat($fingerprint, case when sum(n) >= 20 and count(*) filter (n > 1) = 1 then 'unchecked' end)
    from (select count(*) as n from {{ documents }} where known_label is not null group by known_label)
)

select
    md5(concat((from method), sum({{ digest('content') }}))) as content_hash,
    md5(concat((from method), sum({{ digest('content') }}) filter (known_label is not null))) as basis,
    $embedder as embedder,
    count(*) as n_documents,
    (select count(*) from {{ sample }}) as size,
    1 as n_rows,
    '' as shape,
    0 as bulk
from {{ documents }}
having count(*) > 0
