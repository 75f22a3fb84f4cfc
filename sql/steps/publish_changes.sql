-- Make a history table's current rows in `scope` those of `staged`, touching only those that differ.

update _plausibly.${table} as held
set until_run = getvariable('run_id')
where
    held.analysis = getvariable('analysis')
    and held.until_run is null
    and ${scope}
    and not exists (from ${staged} as staged where ${same});

insert into _plausibly.${table} by name
select getvariable('analysis') as analysis, getvariable('run_id') as since_run, staged.*
from ${staged} as staged
anti join (
    from _plausibly.${table}
    where analysis = getvariable('analysis') and until_run is null and ${scope}
) as held on ${same}
order by all;
