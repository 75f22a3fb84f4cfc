-- The documents as one unit, since each one's label depends on all. No row if there are none.
-- Reads: {documents}, {sample}

select
    md5(concat($fingerprint, sum({{ digest('content_hash') }}))) as content_hash,
    md5(concat($fingerprint, sum({{ digest('content_hash') }}) filter (known_label is not null))) as basis,
    $embedder as embedder,
    count(*) as n_documents,
    (select count(*) from {{ sample }}) as size
from {{ documents }}
having count(*) > 0
