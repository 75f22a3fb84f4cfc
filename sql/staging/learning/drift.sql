-- One row: what the published learning holds, and how far the study has moved since.
-- Reads: {cases}, {fits}, {learnings}, {rankings}, {unit}

with learned_from as (
    select fits.case_id
    from {{ fits }} as fits
    semi join {{ cases }} as cases using (case_id, content_hash)
    where fits.since_run <= (select since_run from {{ learnings }})
)

select
    stored.concentration is not null as has_parameters,
    -- Under a flat prior, a case's numbers depend on how many labels there are.
    stored.concentration is null and stored.gain is not null and stored.n_labels = $n_labels as chose_flat,
    stored.basis = fresh.basis as has_same_basis,
    (greatest(stored.n_cases, fresh.n_cases) - (select count(*) from learned_from)) / stored.n_cases as changed,
    exists (
        select reader_id
        from (select distinct reader_id, case_id from {{ rankings }} where reader_id is not null) as answers
        left join learned_from on answers.case_id = learned_from.case_id
        group by reader_id
        having count(*) - count(learned_from.case_id) >= greatest($new_cases, count(*) / 3)
    ) as has_new_reader
from {{ learnings }} as stored, {{ unit }} as fresh
