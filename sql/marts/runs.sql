-- One row per run of the analysis, failed ones too.
-- Reads: _plausibly.runs
--   run_id (key): A rising number, shared among the warehouse's analyses.
--   status: Either published or failed.
--   started_at: When the run began to read its input.
--   seconds: Wall time from then on. NULL if the process was killed.
--   device: Where it sampled: cpu or gpu.
--   settings: The run's options, as JSON.
--   version: The release of Plausibly that ran it.
--   cases_fitted: Cases sampled. Identical cases count separately.
--   cases_reused: Unchanged cases that kept their numbers.
--   cases_removed: Cases of the run before that are gone.
--   rankings_rejected: Rankings left out.
--   documents_labelled: Documents labelled: all of them, only the new and changed ones, or 0.
--   estimated_accuracy: Of the documents with no known label. NULL if too few labels are known.
--   error: Why the run failed. NULL if it was published.
--   matches_fitted: Rows of matches sampled: all that were played, or 0 if the leaderboard was kept.
--   learned: Whether the cases' prior was learned across them. NULL if there are none, or the run failed or is older than this column.

from _plausibly.runs where analysis = {{ analysis }}
