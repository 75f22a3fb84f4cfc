-- The first of each kind, so that thousands of documents don't hide the cases.
-- Reads: {queue}

select priority, kind, id, label, certainty, reason
from {{ queue }}
qualify row_number() over (partition by kind order by priority) <= 6
order by priority
