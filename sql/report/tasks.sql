-- The queue's cases and documents, with each thing's text. A case has that of a document which is linked to it.
-- Reads: marts/review_queue, {documents}

with texts as (
    select 'document' as kind, document_id as id, text from {{ documents }}
    union all
    select 'case', case_id, arg_min(text, document_id) from {{ documents }} group by case_id
)

select queue.kind, queue.id, texts.text, queue.label, queue.certainty, queue.reason, queue.priority
from {{ mart('review_queue') }} as queue
left join texts on queue.kind = texts.kind and queue.id = texts.id
where queue.kind != 'rating'
order by queue.priority
