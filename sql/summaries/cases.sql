-- One row, which counts the published cases. Each is clear, doubtful or read once.
-- Reads: _plausibly.fits

select
    count(*) as cases,
    count(*) filter (certainty >= {{ clear }} and n_rankings > 1) as clear,
    count(*) filter (certainty < {{ clear }} and n_rankings > 1) as doubtful,
    count(*) filter (n_rankings = 1) as read_once,
    count(*) filter (not converged) as unconverged,
    coalesce(min(case_id, 5) filter (not converged), []) as first_unconverged
from _plausibly.fits
where {{ held('fits') }}
