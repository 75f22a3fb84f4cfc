-- The rankings of the case where the vote was overturned.
-- Reads: demo/overturned, rankings

with ties as (
    select case_id, reader_id, rank, string_agg(label, ' = ' order by label) as labels
    from rankings
    where case_id = {{ ref('demo/overturned') }}
    group by all
)

select case_id, reader_id, string_agg(labels, ' > ' order by rank) as ranking
from ties
group by all
order by all
