-- The published checks of the fit.
-- Reads: marts/fit_checks

select name, claimed, observed, passed from {{ mart('fit_checks') }} order by name
