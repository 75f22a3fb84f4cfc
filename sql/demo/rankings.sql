-- The rankings of the least certain case.
-- Reads: case_labels, rankings

with ties as (
    select case_id, reader_id, rank, string_agg(label, ' = ' order by label) as labels
    from rankings
    where case_id = (select first(case_id order by certainty, case_id) from case_labels)
    group by all
)

select case_id, reader_id, string_agg(labels, ' > ' order by rank) as ranking
from ties
group by all
order by all
