-- Check one part of the predictions, and write the sound ones to a file.

create or replace temp table given_places as
with typed as (
    select
        given.model,
        given.case_id,
        coalesce(matches.label, given.label) as label,
        try_cast(given.score as double) as score,
        matches.fault as stray
    from given_scores as given
    inner join prediction_matches as matches on given.label = matches.spelling
    where ${in_part}
)

select
    model, case_id, label,
    min(score) as score,
    min(stray) as stray,
    case
        when model is null then 'model is blank'
        when case_id is null then 'case_id is blank'
        when count(score) < count(*) then format('the score of "{}" is not a number', label)
        when min(score) != max(score) then format('label "{}" has two scores', label)
    end as fault
from typed
group by model, case_id, label;

create or replace temp table given_faults as
select model, case_id, min(fault) as fault, min(stray) as stray, count(stray) as n_strays
from given_places
group by model, case_id;

-- To drop a stray label would move the next one up, and to drop its prediction would hide a miss.
insert into staged_rejects (kind, id, reader_id, reason)
select
    'prediction', case_id, model,
    coalesce(fault, concat(
        stray,
        '. It counts as a wrong guess',
        case when n_strays > 1 then format(' (1 of {:,} such labels)', n_strays) end
    ))
from given_faults
where fault is not null or stray is not null;

copy (
    select
        model, case_id, label, score,
        (rank() over best_first - 1)::integer as n_above,
        (count(*) over best_first - n_above)::integer as n_tied,
        stray is null as in_catalogue
    from given_places
    semi join (from given_faults where fault is null) using (model, case_id)
    window best_first as (partition by model, case_id order by score desc)
) to ${file};
