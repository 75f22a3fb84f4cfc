-- The rankings of the cases that are shown, each as its tied groups from best to worst.
-- Reads: _plausibly.rankings, {cases}

with ties as (
    select case_id, reader_id, round, weight, omitted, place, list(label order by label) as labels
    from {{ published('rankings') }}
    semi join (select id as case_id from {{ cases }} where has_details) using (case_id)
    group by all
)

select case_id as id, reader_id, weight, omitted, list(labels order by place) as ties
from ties
group by case_id, reader_id, round, weight, omitted
order by id, reader_id, round
