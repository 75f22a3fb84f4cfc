-- The differences between segments, each pair once, from the surest on.
-- Rest: select * from {schema}estimate_differences where difference >= 0 order by p_higher desc offset {kept}
-- Reads: marts/estimate_differences

select * exclude (run_id, label, question), coalesce(label, question) as item
from {{ mart('estimate_differences') }}
where (difference, rival) > (0, segment)
order by p_higher desc, item, segment, rival, source
