-- The pairs of readers with ten gold cases or more in common, from the most mistakes beyond chance on.
-- Rest: select * from {schema}reader_overlaps where reader_id < other_id and n_gold >= 10 order by expected - both_wrong offset {kept}
-- Reads: marts/reader_overlaps

select * exclude (run_id)
from {{ mart('reader_overlaps') }}
where reader_id < other_id and n_gold >= 10
order by expected - both_wrong, reader_id, other_id, source
