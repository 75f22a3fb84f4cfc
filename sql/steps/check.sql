-- From given_rankings and given_labels, all text, to staged_catalogue, staged_rankings and
-- staged_rejects. A row with no label or no rank is an abstention, and takes no part.

create temp view given_answers as
select * from given_rankings where label is not null and rank is not null;

create temp table given_spellings as
select label as spelling, folded(label) as folded, count(*) as uses
from given_answers
group by label;

create temp table staged_catalogue as
select label, min(description) as description, min(category) as category
from given_labels
where label is not null
group by label;

insert into staged_catalogue (label)
select first(spelling order by uses desc, spelling)
from given_spellings
where not exists (from staged_catalogue)
group by folded;

create temp table staged_matches as
with alike as (
    select folded(label) as folded, min(label) as label, max(label) as other
    from staged_catalogue
    group by all
)

select
    given.spelling,
    coalesce(exact.label, case when alike.label = alike.other then alike.label end) as label,
    case
        when exact.label is not null then null
        when alike.label is null then format('label "{}" is not in the catalogue', given.spelling)
        when alike.label != alike.other
            then format('label "{}" could be "{}" or "{}"', given.spelling, alike.label, alike.other)
    end as fault
from given_spellings as given
left join staged_catalogue as exact on given.spelling = exact.label
left join alike on given.folded = alike.folded;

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
        when matches.fault is not null then matches.fault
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
inner join staged_matches as matches on typed.label = matches.spelling;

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
