-- The labels of the overturned case: their shares of the vote, and their chances of being true.
-- Reads: demo/overturned, plausibilities

select label, irn as vote, p_top1
from plausibilities
where case_id = {{ ref('demo/overturned') }}
order by p_top1 desc, label
