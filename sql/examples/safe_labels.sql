-- Which labels are safe to use as they stand? The review queue has every case that is not clear.
-- Reads: case_labels, review_queue

select case_id, label, certainty
from case_labels
where case_id not in (select id from review_queue where kind = 'case')
order by case_id
