select max(runs.run_id)
from _plausibly.runs
where runs.analysis = ${analysis} and runs.status = 'published'
