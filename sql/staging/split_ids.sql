-- Sets of ids that differ only in letter case, Unicode form or a last ".0". Each has one that is not `known`.
-- Reads: {known}, {table}

with ids as (
    select id, bool_or(is_known) as is_known
    from (
        {% for table in tables %}select {{ column }} as id, false as is_known from {{ table }}
        {% if known or not loop.last %}union all {% endif %}{% endfor %}
        {% if known %}select {{ column }}, true from {{ known }}{% endif %}
    )
    group by id
)

select list(id order by id) as spellings
from ids
-- Folding is slow, and most ids are plain.
group by case when strlen(id) = length(id) and not contains(id, '.0') then lower(id) else {{ folded('id') }} end
having count(*) > 1 and not bool_and(is_known)
order by spellings
