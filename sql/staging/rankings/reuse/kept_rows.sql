-- One row: how many rows the kept cases have.
-- Reads: {kept}

select coalesce(sum(n_rows), 0) as n from {{ kept }}
