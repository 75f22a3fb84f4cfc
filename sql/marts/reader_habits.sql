-- One row per named reader of the ratings and question: how harsh and how steady they are.
-- Reads: _plausibly.given_ratings, _plausibly.raters, _plausibly.scales
--   reader_id (key): The reader.
--   question (key): The question.
--   leniency: How far their mean rating of all cases would be above the pool's, on the question's scale. NULL until they are learned, or if no one can be compared with them.
--   low: Lower end of a 90% interval for the leniency.
--   high: Upper end of that interval.
--   noise: The standard deviation of the ratings that they might give one case. For a reader outside the pool, that of their gaps to the pool's ratings.
--   n_ratings: Their ratings of the question.
--   flag: NULL, or guessing (unrelated to the others), constant (one rating) or contrary (the scale reversed). A flagged reader is left out of the scores.

select
    reader_id,
    question,
    case when pool_share < 1 then raters.leniency end as leniency,
    case when pool_share < 1 then raters.leniency - 1.645 * se end as low,
    case when pool_share < 1 then raters.leniency + 1.645 * se end as high,
    case when pool_share < 1 then noise end as noise,
    n_ratings,
    flag
from (
    select reader_id, question, count(*) as n_ratings
    from {{ published('given_ratings') }}
    where reader_id is not null
    group by reader_id, question
)
left join {{ published('scales', 'raters', 'question') }} as raters using (reader_id, question)
