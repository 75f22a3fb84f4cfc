-- One row per label of a ranking, with its place, and with what its whole ranking has in common.
-- Reads: staging/rankings/typed

with listed as (
    select
        case_id, reader_id, round, label,
        min(rank_number) as rank,
        min(weight_number) as least_weight, max(weight_number) as most_weight,
        min(omitted) as first_omitted, max(omitted) as last_omitted,
        coalesce(
            min(fault),
            case when min(rank_number) != max(rank_number) then format('label "{}" is at two ranks', label) end
        ) as fault
    from {{ ref('staging/rankings/typed') }}
    group by case_id, reader_id, round, label
)

select
    case_id, reader_id, round, label,
    (dense_rank() over (ranking order by rank))::integer as place,
    coalesce(min(least_weight) over ranking, 1) as weight,
    coalesce(min(first_omitted) over ranking, $omitted) as omitted,
    min(least_weight) over ranking is not null as is_weighted,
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
window ranking as (partition by case_id, reader_id, round)
