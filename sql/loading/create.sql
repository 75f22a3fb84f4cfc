-- An empty input table, unless there is one.

create table if not exists {{ table }} (
    {% for column, type in columns.items() %}{{ column }} {{ type }}{{ ', ' if not loop.last }}{% endfor %}
)
