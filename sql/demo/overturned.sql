-- The case where the readers' vote is most surely wrong.
-- Reads: plausibilities

select case_id
from plausibilities
group by case_id
order by (max(irn) - arg_max(irn, p_top1) > 0.1) desc, max(p_top1) desc, case_id
limit 1
