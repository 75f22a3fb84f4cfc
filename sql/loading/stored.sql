-- The stored rows that a load may meet: those whose `key` comes in, with or without a number in
-- brackets, and those that a file in $origins `numbered`. Under $of_any_file, any file will do.
-- Reads: {incoming}, {table}

with tidied as (
    select
        {% for column in texts %}{{ tidy(column) }} as {{ column }}, {% endfor %}
        {% for column, type in others.items() %}try_cast({{ column }} as {{ type }}) as {{ column }}, {% endfor %}
    from {{ table }}
)

select *
from tidied
where
    {{ key }} in (select {{ key }} from {{ incoming }})
    or regexp_replace({{ key }}, ' \(\d+\)$', '') in (select {{ key }} from {{ incoming }})
    {% if numbered %}or (
        regexp_matches({{ numbered }}, '#\d+(/[^/]*)?$') and (
            $of_any_file
            or regexp_replace({{ numbered }}, '( \(\d+\))?#\d+(/[^/]*)?$', '') in (select unnest($origins::varchar[]))
        )
    ){% endif %}
