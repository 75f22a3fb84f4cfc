-- What was left out.
-- Rest: select * from {schema}rejects order by kind, id, reader_id, round offset {kept}
-- Reads: marts/rejects

select * exclude (run_id) from {{ mart('rejects') }} order by kind, id, reader_id, round
