-- The label of each case and of each document, and any other that ties with it.
-- Reads: marts/case_labels, marts/document_labels

select 'case' as kind, case_id as id, label, certainty, case when tied then runner_up end as tied_with
from {{ mart('case_labels') }}
union all
select 'document', document_id, label, probability, null from {{ mart('document_labels') }}
