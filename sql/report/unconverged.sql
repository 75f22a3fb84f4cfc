select case_id as id, rhat, ess
from report_cases
where not converged
order by rhat desc, case_id
limit 10
