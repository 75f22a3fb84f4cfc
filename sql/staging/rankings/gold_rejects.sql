-- The gold labels that are left out.
-- Reads: {gold}

select distinct
    'gold' as kind,
    case_id as id,
    null::varchar as reader_id,
    null::varchar as round,
    fault as reason
from {{ gold }}
where fault is not null
