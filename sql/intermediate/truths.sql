-- Under --learn, each case's chances of its labels, by the variant that knows the readers. In the
-- other a guesser's vote counts in full, which would flatter the guesser.
-- Reads: intermediate/fitted_labels

select case_id, label, p_full / sum(p_full) over (partition by case_id) as chance
from {{ ref('intermediate/fitted_labels') }}
where p_full >= 1e-3
