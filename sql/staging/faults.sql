-- The rows that have a fault, as rows for the table rejects.
-- Reads: {rows}

select {{ distinct }}
    {{ kind }} as kind,
    {% for name in ['id', 'reader_id', 'round'] %}{{ columns[loop.index0] | default('null::varchar') }} as {{ name }}, {% endfor %}
    fault as reason
from {{ rows }}
where fault is not null
