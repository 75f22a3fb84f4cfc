-- Forget the runs whose ids are noted.
-- Reads: _plausibly.pruned_runs, _plausibly.runs

delete from _plausibly.runs where run_id in (select run_id from _plausibly.pruned_runs)
