-- Text that changes with a table's rows. Another DuckDB may give other text, which only costs time.
-- Reads: {source}

select concat_ws(
    ':', version(), count(*), sum(hash(hash({% for column in columns %}{{ column }}, {% endfor %}1))),
    {% for column in columns %}typeof(any_value({{ column }})), {% endfor %}''
) as text
from {{ source }}
