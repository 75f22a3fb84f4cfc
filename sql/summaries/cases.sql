-- One row, which counts the published cases. Each is contradicted, clear, doubtful or read once.
-- Reads: _plausibly.fits, _plausibly.gold, _plausibly.learnings, _plausibly.rankings

with cases as (
    select
        fits.*,
        gold.label as gold,
        case
            when gold.label != fits.label then 'contradicted'
            when gold.label = fits.label and fits.certainty = 1 then 'clear'
            when fits.n_rankings = 1 then 'read once'
            when fits.certainty >= {{ clear }} then 'clear'
            else 'doubtful'
        end as standing
    from _plausibly.fits
    left join _plausibly.gold on fits.case_id = gold.case_id and {{ held('gold') }}
    where {{ held('fits') }}
)

select
    count(*) as cases,
    count(*) filter (standing = 'clear') as clear,
    count(*) filter (standing = 'doubtful') as doubtful,
    count(*) filter (standing = 'read once') as read_once,
    count(*) filter (standing = 'contradicted') as contradicted,
    count(*) filter (not converged) as unconverged,
    coalesce(min(case_id, 5) filter (not converged), []) as first_unconverged,
    count(gold) > 0 as has_gold,
    count(n_labels) > 0 as is_learned,
    exists (from _plausibly.learnings where {{ held('learnings') }}) as is_checked,
    (
        select coalesce(min(reader_id) < max(reader_id), false)
        from _plausibly.rankings
        where {{ held('rankings') }}
    ) as has_readers
from cases
