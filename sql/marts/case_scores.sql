-- One row per rated case and question, with the mean rating that the whole pool of readers would give.
-- Reads: intermediate/scores
--   case_id (key): The case.
--   question (key): The question. It is called rating if the ratings name none.
--   score: That mean, on the question's own scale. With --trusted, the pool is the trusted readers.
--   low: Lower end of a 90% interval for the score. NULL if every rating of the question is one number, other than 0 or 1.
--   high: Upper end of that interval.
--   mean: The mean of the ratings that it was given. A reader's repeated ones count as one.
--   n_ratings: How many those are.
--   converged: Whether the chains were long enough for this score.

select
    * replace (
        case when points[1] < points[-1] then low end as low,
        case when points[1] < points[-1] then high end as high
    )
from {{ ref('intermediate/scores') }}
