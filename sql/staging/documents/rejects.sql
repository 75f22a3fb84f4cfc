-- The documents that are left out.
-- Reads: {corpus}

select distinct
    'document' as kind,
    document_id as id,
    null::varchar as reader_id,
    null::varchar as round,
    fault as reason
from {{ corpus }}
where fault is not null
