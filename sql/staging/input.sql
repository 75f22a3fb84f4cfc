-- An input table as tidy text. `columns` maps each column to the table's own, or to NULL.
-- Reads: {source}

select {% for column, given in columns.items() %}{{ tidy(given) }} as {{ column }}, {% endfor %}
{% if source %}from {{ source }}{% else %}limit 0{% endif %}
