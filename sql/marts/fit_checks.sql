-- One row per check of a model on what was hidden from it. Rankings have none under --no-learn or for too few cases, unless with --validate.
-- Reads: _plausibly.checks, _plausibly.learnings, _plausibly.match_checks, _plausibly.rating_checks
-- Reads: _plausibly.scales, _plausibly.tournaments
--   name (key): For rankings first_choice, unlisted, log_loss or gold. For ratings rating_error or rating_interval. For matches favourite_wins, clear_favourite_wins, ties or head_to_head.
--   claimed: What the model expected.
--   observed: What happened.
--   se: Standard error of observed, if the claim were right. It is at least a third of one case.
--   passed: Whether the two are within three standard errors. NULL for fewer than 10 cases.
--   n_cases: Cases or matches in the check.
--   question (key): The question, in a check of ratings.

from {{ published('learnings', 'checks') }}
union all by name
from {{ published('scales', 'rating_checks', 'question') }}
union all by name
from {{ published('tournaments', 'match_checks') }}
