-- The rows of one part of the batches.
-- Reads: {dealt}, {rows}

select dealt.batch, rows.*
from {{ rows }} as rows
inner join {{ dealt }} as dealt on {{ same(key, 'rows', 'dealt') }}
where dealt.batch % $parts = $part
order by dealt.batch
