-- One row: how far the study has moved since the published learning.
-- Reads: {cases}, {fits}, {learnings}

select
    stored.is_dense is not null as has_parameters,
    stored.basis = fresh.basis as has_same_basis,
    (greatest(stored.n_cases, fresh.n_cases) - (
        select count(*)
        from {{ fits }} as fits
        semi join {{ cases }} as cases using (case_id, content_hash)
        where fits.since_run <= stored.since_run
    )) / stored.n_cases as changed
from {{ learnings }} as stored, {{ unit }} as fresh
