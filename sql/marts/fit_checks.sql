-- One row per check of the model on what was hidden from it. Empty under --no-learn or for too few cases, unless with --validate.
-- Reads: _plausibly.checks, _plausibly.learnings
--   run_id: The latest published run.
--   name: One of first_choice, unlisted, log_loss and gold.
--   claimed: What the model expected.
--   observed: What happened.
--   se: Standard error of observed, if the claim were right. It is at least a third of one case.
--   passed: Whether the two are within three standard errors. NULL for fewer than 10 cases.
--   n_cases: Cases in the check.

select
    {{ run_id() }} as run_id,
    checks.name,
    checks.claimed,
    checks.observed,
    checks.se,
    checks.passed,
    checks.n_cases
from _plausibly.learnings
inner join _plausibly.checks on learnings.since_run = checks.since_run
where {{ held('learnings') }}
