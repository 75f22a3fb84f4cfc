-- The queue's cases and documents, with each thing's text.
-- Reads: marts/review_queue, report/texts

with texts as {{ ref('report/texts') }}

select queue.kind, queue.id, texts.text, queue.label, queue.certainty, queue.reason, queue.priority
from {{ mart('review_queue') }} as queue
left join texts on queue.kind = texts.kind and queue.id = texts.id
where queue.kind != 'rating'
order by queue.priority
