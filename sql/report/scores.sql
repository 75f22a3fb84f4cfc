-- The scores, from the least certain on. Each has the ends of its scale.
-- Rest: select * from {schema}case_scores
-- Reads: intermediate/scores, marts/case_scores

select
    case_id as id, question, shown.score, shown.low, shown.high, shown.mean, shown.n_ratings, shown.converged,
    points[1] as lowest, points[-1] as highest,
    case when is_tag then p_high end as p_yes,
    case when is_clear then 'clear' when n_heard = 1 then 'read once' else 'in doubt' end as standing
from {{ mart('case_scores') }} as shown
inner join {{ ref('intermediate/scores') }} as scores using (case_id, question)
order by is_clear, certainty, case_id, question
