-- The analysis's latest published run.
-- Reads: _plausibly.runs

select max(runs.run_id)
from _plausibly.runs
where runs.analysis = {{ analysis }} and runs.status = 'published'
