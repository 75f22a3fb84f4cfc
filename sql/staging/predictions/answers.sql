-- The rows that say something: those with a label and a score.
-- Reads: {given}

from {{ given }}
where label is not null and score is not null and isnan(try_cast(score as double)) is not true
