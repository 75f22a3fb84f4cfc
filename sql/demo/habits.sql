-- The harshest raters, and any who are flagged.
-- Reads: reader_habits

select reader_id, leniency, low, high, noise, flag from reader_habits order by flag is null, leniency limit 3
