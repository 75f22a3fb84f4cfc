-- One row, which lists the readers that --trusted could name, and counts those that it does.
-- Reads: {matches}, {ratings}

select list(reader_id order by reader_id) as readers, count(*) filter ({{ is_trusted() }}) as trusted
from (select reader_id from {{ ratings }} union select reader_id from {{ matches }})
where reader_id is not null
