-- Counts in twenty bands of certainty. One reader's word has none.
-- Reads: marts/document_labels, {all_queue}, {standings}

select kind, standing, least(floor(certainty * 20), 19)::integer as band, count(*) as n
from (
    select 'cases' as kind, standing, certainty from {{ standings }} where certainty is not null
    union all
    select 'documents', if(queue.id is null, 'clear', 'in doubt'), probability
    from {{ mart('document_labels') }}
    left join {{ all_queue }} as queue on queue.kind = 'document' and document_id = queue.id
    where source != 'known'
)
group by all
order by all
