-- The labels of the least certain case.
-- Reads: case_labels, plausibilities

select label, plausibility, q05, q95, p_top1
from plausibilities
where case_id = (select first(case_id order by certainty, case_id) from case_labels)
order by rank, label
