-- One row per rated case and question whose only ratings are 0 and 1, for no and yes.
-- Reads: intermediate/scores
--   case_id (key): The case.
--   tag (key): The question.
--   probability: The chance that most of the pool's readers would say yes.

select case_id, question as tag, p_high as probability
from {{ ref('intermediate/scores') }}
where is_tag
