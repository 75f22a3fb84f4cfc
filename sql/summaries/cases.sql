-- One row, which counts the published cases. Each is contradicted, clear, doubtful or read once.
-- Reads: _plausibly.checks, _plausibly.fits, _plausibly.learnings, intermediate/standings

select
    count(*) as cases,
    count(*) filter (standing = 'clear') as clear,
    count(*) filter (standing = 'in doubt' and contradicted_by is null) as doubtful,
    count(*) filter (standing = 'read once') as read_once,
    count(contradicted_by) as contradicted,
    count(*) filter (tied) as tied,
    count(*) filter (not converged) as unconverged,
    coalesce(min(case_id, 5) filter (not converged), []) as first_unconverged,
    count(gold) > 0 as has_gold,
    exists (from {{ published('fits') }} where n_labels > 0) as is_learned,
    (select coalesce(list(checks order by name), []) from {{ published('learnings', 'checks') }} as checks) as checks,
    exists (from {{ published('learnings') }}) as is_checked,
    (select gain from {{ published('learnings') }}) as gain
-- The report has worked the standings out already.
from {{ standings | default(ref('intermediate/standings')) }}
