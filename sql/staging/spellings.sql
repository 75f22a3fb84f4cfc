-- For each spelling in some `columns`, its label: the commonest of the spellings that are like it.
-- Reads: {rows}

select
    spelling,
    first(spelling) over (partition by {{ folded('spelling') }} order by count(*) desc, spelling) as label
from (
    {% for column in columns %}select {{ column }} as spelling from {{ rows }} {{ 'union all' if not loop.last else '' }}
    {% endfor %}
)
where spelling is not null
group by spelling
