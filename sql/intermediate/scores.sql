-- Each case's score on each question, with its scale, how certain it is, and whether that is clear.
-- Reads: _plausibly.scales, _plausibly.scores

select
    scores.*,
    points,
    points = [0, 1]::double[] as is_tag,
    case when is_tag then greatest(p_high, 1 - p_high) else p_near end as certainty,
    certainty >= {{ clear }} and n_heard > 1 and converged as is_clear
from {{ published('scores') }} as scores
inner join {{ published('scales') }} using (question)
