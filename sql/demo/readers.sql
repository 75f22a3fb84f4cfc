-- The readers, worst first.
-- Reads: reader_quality

select reader_id, n_cases, accuracy, low, high, flag from reader_quality order by accuracy limit 4
