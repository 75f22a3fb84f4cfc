-- One row: how many documents have an embedding that can be used, and how many one that can't.
-- Reads: {own}

select count(content) as sound, count(*) - count(content) as faulty, min(document_id) filter (content is null) as example
from {{ own }}
