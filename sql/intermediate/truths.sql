-- Where the prior is learned, each case's chances of its labels by the fits alone. The vote would
-- flatter a weak reader, and inflate a rare label.
-- Reads: intermediate/fitted_labels

select case_id, label, p_full / sum(p_full) over (partition by case_id) as chance
from {{ ref('intermediate/fitted_labels') }}
where p_full >= 1e-3
