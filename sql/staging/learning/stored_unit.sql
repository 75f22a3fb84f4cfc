-- The published learning as a unit, which keeps it.
-- Reads: {learnings}

select content_hash, basis, n_cases, 0 as size, 1 as n_rows, '' as shape, 0 as bulk from {{ learnings }}
