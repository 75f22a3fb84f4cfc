-- The rows that have a fault, as rows for the table rejects.
-- Reads: {rows}

select {{ distinct }}
    {{ kind }} as kind,
    {{ columns[0] }} as id,
    {{ columns[1] | default('null::varchar') }} as reader_id,
    {{ columns[2] | default('null::varchar') }} as round,
    fault as reason
from {{ rows }}
where fault is not null
