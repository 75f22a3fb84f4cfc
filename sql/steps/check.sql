-- From given_answers and staged_matches to staged_rankings and staged_rejects.

-- Each stray label is compared with the whole catalogue, so only the first of very many are.
create temp table staged_nearest as
with strays as (
    select spelling, left(folded(spelling), 60) as folded
    from staged_matches
    where is_stray
    qualify row_number() over (order by spelling) * (select count(*) from staged_catalogue) <= 1e7
),

labels as (select label, left(folded(label), 60) as folded from staged_catalogue)

select
    strays.spelling,
    format(
        '; the nearest is "{}"',
        arg_min(labels.label, (-jaro_winkler_similarity(strays.folded, labels.folded), labels.label))
    ) as advice
from strays, labels
group by strays.spelling;

create temp view given_rows as
with typed as (
    select
        given.*,
        try_cast(given.rank as double) as rank_number,
        try_cast(given.weight as double) as weight_number
    from given_answers as given
)

select
    typed.case_id,
    typed.reader_id,
    typed.round,
    coalesce(matches.label, typed.label) as label,
    typed.rank_number as rank,
    typed.weight_number as weight,
    lower(typed.omitted) as omitted,
    case
        when typed.case_id is null then 'case_id is blank'
        when matches.fault is not null then concat(matches.fault, nearest.advice)
        when isfinite(typed.rank_number) is not true
            then format('rank "{}" is not a finite number', typed.rank)
        when typed.weight is not null and (
            typed.weight_number between 1 and getvariable('max_weight')
            and typed.weight_number = floor(typed.weight_number)
        ) is not true
            then format(
                'weight "{}" is not a whole number from 1 to {:,}',
                typed.weight, getvariable('max_weight')
            )
        when lower(typed.omitted) not in ('below', 'unseen')
            then format('omitted "{}" is neither below nor unseen', typed.omitted)
    end as fault
from typed
inner join staged_matches as matches on typed.label = matches.spelling
left join staged_nearest as nearest on typed.label = nearest.spelling;

-- One row a label of a ranking, with what its whole ranking has in common.
create temp table given_places as
with listed as (
    select
        case_id, reader_id, round, label,
        min(rank) as rank,
        min(weight) as least_weight, max(weight) as most_weight,
        min(omitted) as first_omitted, max(omitted) as last_omitted,
        coalesce(
            min(fault),
            case when min(rank) != max(rank) then format('label "{}" is at two ranks', label) end
        ) as fault
    from given_rows
    group by case_id, reader_id, round, label
)

select
    case_id, reader_id, round, label,
    (dense_rank() over (ranking order by rank))::integer as place,
    coalesce(min(least_weight) over ranking, 1) as weight,
    coalesce(min(first_omitted) over ranking, getvariable('omitted')) as omitted,
    min(first_omitted) over ranking is null as is_assumed,
    coalesce(
        min(fault) over ranking,
        case
            when min(least_weight) over ranking != max(most_weight) over ranking
                then 'its rows have different weights'
            when min(first_omitted) over ranking != max(last_omitted) over ranking
                then 'its rows have different values of omitted'
        end
    ) as fault
from listed
window ranking as (partition by case_id, reader_id, round);

create temp view staged_rankings as
select case_id, reader_id, round, label, place, weight::bigint as weight, omitted
from given_places
where fault is null;

create temp table staged_rejects as
select distinct 'ranking' as kind, case_id as id, reader_id, round, fault as reason
from given_places
where fault is not null;
