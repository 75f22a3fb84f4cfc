-- What the trusted readers gave each case that they rated, less their leniencies.
-- Reads: _plausibly.given_ratings, _plausibly.raters, _plausibly.scales

select question, case_id, avg(rating) as truth
from (
    select question, case_id, avg(rating - coalesce(leniency * (pool_share > 0)::integer, 0)) as rating
    from {{ published('given_ratings') }}
    left join {{ published('scales', 'raters', 'question') }} using (question, reader_id)
    where is_trusted and flag is null
    group by question, case_id, reader_id
)
group by question, case_id
