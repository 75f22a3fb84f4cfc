-- The segments of one part of the cases, once for each question that the case was rated on.
-- Reads: {names}, {ratings}, {segments}

select distinct case_id, question, names.label as segment
from {{ segments }} as segments
inner join {{ names }} as names on segments.segment = names.spelling
inner join (select distinct case_id, question from {{ ratings }}) using (case_id)
