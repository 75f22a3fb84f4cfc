-- The stored rows that a load removes: all under $replace, and those of a unit that comes in.
-- `unit` maps its columns to the stored ones. So do those that an earlier version of a file in
-- $origins `numbered`: all of them, or with a `group`, wherever that column's value comes in.
-- Reads: {incoming}, {table}

select stored.rowid as row_id, row({% for column in unit.values() %}{{ tidy(column) }}{{ ', ' if not loop.last }}{% endfor %}) as unit
from {{ table }} as stored
where
    $replace
    or exists (from {{ incoming }} as incoming where {{ same_unit(unit) }})
    {% if numbered %}or (
        regexp_extract(stored.{{ numbered }}::varchar, '(?s)^(.*)#\d+(/[^/]*)?$', 1) in (select unnest($origins))
        {% if group %}and {{ tidy('stored.' ~ group) }} in (select {{ group }} from {{ incoming }}){% endif %}
    ){% endif %}
