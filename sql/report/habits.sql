-- The raters' habits: the flagged first, and then from the harshest on.
-- Rest: select * from {schema}reader_habits order by flag is null, leniency, reader_id, question offset {kept}
-- Reads: marts/reader_habits

select * exclude (run_id) from {{ mart('reader_habits') }} order by flag is null, leniency, reader_id, question
