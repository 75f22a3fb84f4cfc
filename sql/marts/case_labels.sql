-- One row per case, with its most likely label.
-- Reads: _plausibly.fits, _plausibly.rejects
--   case_id (key): The case.
--   label: The label with the highest p_top1, and among equals the first by name. Unless the run learned, it is a listed one.
--   certainty: That label's p_top1.
--   plausibility: That label's plausibility.
--   runner_up: The next such label by p_top1, then by plausibility. NULL if there is none.
--   runner_up_certainty: The runner-up's p_top1.
--   unlisted_plausibility: Plausibility of all the labels that no reader listed, together.
--   n_rankings: Summed weights of the rankings used, without reliability.
--   n_rejected: Rankings of the case that were left out.
--   rhat: Largest rank-normalised split R-hat among the case's labels.
--   ess: Smallest bulk effective sample size among the case's labels.
--   converged: Whether rhat is at most 1.01 and ess at least 400.
--   tied: Whether the runner-up is exactly as likely, so that only its name chose the label.

with rejected as (
    select id as case_id, count(*) as n_rejected
    from {{ published('rejects') }}
    where kind = 'ranking'
    group by id
)

select
    fits.* replace (unlisted_plausibility + coalesce(named_plausibility, 0) as unlisted_plausibility),
    coalesce(n_rejected, 0) as n_rejected,
    coalesce(runner_up_certainty > certainty - 1e-9, false) as tied
from {{ published('fits') }} as fits
left join rejected using (case_id)
