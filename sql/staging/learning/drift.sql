-- One row: what the published learning holds, and how far the study has moved since.
-- Reads: {cases}, {fits}, {learnings}

select
    stored.concentration is not null as has_parameters,
    -- Under a flat prior, a case's numbers depend on how many labels there are.
    stored.concentration is null and stored.gain is not null and stored.n_labels = $n_labels as chose_flat,
    stored.basis = fresh.basis as has_same_basis,
    (greatest(stored.n_cases, fresh.n_cases) - (
        select count(*)
        from {{ fits }} as fits
        semi join {{ cases }} as cases using (case_id, content_hash)
        where fits.since_run <= stored.since_run
    )) / stored.n_cases as changed
from {{ learnings }} as stored, {{ unit }} as fresh
