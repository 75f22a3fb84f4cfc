-- Counts in twenty bands of certainty.
-- Reads: marts/document_labels, {queue}, {standings}

select kind, standing, least(floor(certainty * 20), 19)::integer as band, count(*) as n
from (
    select 'cases' as kind, standing, certainty from {{ standings }}
    union all
    select 'documents', if(queue.id is null, 'clear', 'in doubt'), probability
    from {{ ref('marts/document_labels') }}
    left join {{ queue }} as queue on queue.kind = 'document' and document_id = queue.id
    where source != 'known'
)
group by all
order by all
