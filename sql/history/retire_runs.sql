-- Note the ids of the runs before $first_kept, or with NULL of all, so that none is used again.
-- Reads: _plausibly.runs

insert into _plausibly.pruned_runs
select run_id, analysis
from _plausibly.runs
where analysis = $analysis and ($first_kept::integer is null or run_id < $first_kept)
