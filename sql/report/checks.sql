-- The checks of the fit.
-- Reads: marts/fit_checks

select * exclude (run_id) from {{ mart('fit_checks') }} order by question nulls first, name
