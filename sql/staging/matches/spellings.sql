-- For each spelling in some `columns` of the matches, the commonest of those that are like it.
-- Reads: {given}

with used as (
    select spelling, count(*) as uses
    from (select unnest([{{ columns | join(', ') }}]) as spelling from {{ given }})
    where spelling is not null
    group by spelling
)

select
    spelling,
    first(spelling) over (partition by {{ folded('spelling') }} order by uses desc, spelling) as label
from used
