-- The run `at`, or an error if the analysis has no such published run.
-- Reads: _plausibly.pruned_runs, _plausibly.runs

select
    case
        when count(*) > 0 then max(runs.run_id)
        when exists (
            from _plausibly.pruned_runs as pruned
            where pruned.analysis = {{ analysis }} and pruned.run_id = {{ at }}
        ) then error(concat('Run ', {{ at }}, ' has been pruned. The view runs lists those kept.'))
        else error(concat(
            'The analysis ', {{ analysis }}, ' has no published run ', coalesce({{ at }}::varchar, 'NULL'),
            '. The view runs lists them.'
        ))
    end
from _plausibly.runs
where runs.analysis = {{ analysis }} and runs.status = 'published' and runs.run_id = {{ at }}
