-- If there is time for twenty more readings, which should they be?
-- Reads: review_queue

select priority, kind, id, label, reason
from review_queue
where priority <= 20
order by priority
