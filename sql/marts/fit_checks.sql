-- One row per check of the model on what was hidden from it. Empty under --no-learn or for too few cases, unless with --validate.
-- Reads: _plausibly.checks, _plausibly.learnings
--   name (key): One of first_choice, unlisted, log_loss and gold.
--   claimed: What the model expected.
--   observed: What happened.
--   se: Standard error of observed, if the claim were right. It is at least a third of one case.
--   passed: Whether the two are within three standard errors. NULL for fewer than 10 cases.
--   n_cases: Cases in the check.

from {{ published('learnings', 'checks') }}
