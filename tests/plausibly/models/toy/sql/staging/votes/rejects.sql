-- The ballots on no question.
-- Reads: {given}

select 'ballot' as kind, question as id, voter as reader_id, null as round, 'no question' as reason
from {{ given }}
where question is null
