-- The segments of one part of the cases, once for each question that the case was rated on.
-- Reads: {ratings}, {segments}

select case_id, question, segment
from {{ segments }}
inner join (select distinct case_id, question from {{ ratings }}) using (case_id)
