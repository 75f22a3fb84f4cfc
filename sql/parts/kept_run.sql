select
    case
        when count(*) > 0 then max(runs.run_id)
        when exists (
            from _plausibly.pruned_runs as pruned
            where pruned.analysis = ${analysis} and pruned.run_id = ${wanted}
        ) then error(concat('Run ', ${wanted}, ' has been pruned. The view runs lists those kept.'))
        else error(concat(
            'The analysis ', ${analysis}, ' has no published run ', coalesce(${wanted}::varchar, 'NULL'),
            '. The view runs lists them.'
        ))
    end
from _plausibly.runs
where runs.analysis = ${analysis} and runs.status = 'published' and runs.run_id = ${wanted}
