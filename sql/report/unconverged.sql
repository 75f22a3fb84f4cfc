-- The cases that are furthest from converging.
-- Reads: {standings}

select case_id as id, rhat, ess
from {{ standings }}
where not converged
order by rhat desc, case_id
limit 10
