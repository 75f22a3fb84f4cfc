-- Check one part of the rankings, and write the sound ones to a file. given_places has one row a
-- label of a ranking, with what its whole ranking has in common.

create or replace temp table given_places as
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

copy (
    select case_id, reader_id, round, label, place, weight::bigint as weight, omitted
    from given_places
    where fault is null
) to ${file};

insert into staged_rejects
select distinct 'ranking', case_id, reader_id, round, fault
from given_places
where fault is not null;
