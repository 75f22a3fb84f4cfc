-- The estimates, from the largest segments on.
-- Rest: select * from {schema}estimates order by n_cases desc, estimate desc offset {kept}
-- Reads: marts/estimates

select * exclude (run_id, label, question), coalesce(label, question) as item
from {{ mart('estimates') }}
order by n_cases desc, estimate desc, item, segment, source
