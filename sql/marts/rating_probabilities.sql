-- One row per rated case, question and point of its scale. A scale of over 15 points has none.
-- Reads: intermediate/scores
--   case_id (key): The case.
--   question (key): The question.
--   rating (key): A point of the scale.
--   probability: The chance that a random reader of the pool would give it.

select case_id, question, rating, least(sum(probability), 1) as probability
from (
    select case_id, question, unnest(points) as rating, unnest(probabilities) as probability
    from {{ ref('intermediate/scores') }}
    where len(probabilities) > 0
)
-- A scale of one point has it twice.
group by case_id, question, rating
