-- The first of each kind, so that thousands of documents don't hide the cases.
select priority, kind, id, label, certainty, reason
from report_queue
qualify row_number() over (partition by kind order by priority) <= 6
order by priority
