-- The rankings that are left out.
-- Reads: {places}

select distinct 'ranking' as kind, case_id as id, reader_id, round, fault as reason
from {{ places }}
where fault is not null
