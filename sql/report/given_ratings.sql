-- The ratings of the scores that are shown, while they are within $most_rows.
-- Reads: _plausibly.given_ratings, {scores}

with shown as (
    select id as case_id, question
    from {{ scores }}
    qualify sum(n_ratings) over (order by standing = 'clear', id, question) <= $most_rows
)

select case_id as id, question, reader_id, rating, is_trusted
from {{ published('given_ratings') }}
semi join shown using (case_id, question)
order by id, question, reader_id, nth, rating
