-- What a run says of each case, document and score.
-- Reads: {documents}, {scores}, {standings}

select 'case' as kind, case_id as id, null as question, leaders, certainty, null as score, standing
from {{ standings }}
union all
select 'document', id, null, [label], certainty, null, standing from {{ documents }}
union all
select 'rating', id, question, [], null, score, standing from {{ scores }}
