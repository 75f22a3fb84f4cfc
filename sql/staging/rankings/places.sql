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
),

rankings as (
    select
        case_id, reader_id, round,
        coalesce(min(least_weight), 1) as weight,
        coalesce(min(first_omitted), $omitted) as omitted,
        min(least_weight) is not null as is_weighted,
        min(first_omitted) is null as is_assumed,
        coalesce(
            min(fault),
            case
                when min(least_weight) != max(most_weight) then 'its rows have different weights'
                when min(first_omitted) != max(last_omitted) then 'its rows have different values of omitted'
            end
        ) as fault,
        min(rank) as first_rank
    from listed
    group by case_id, reader_id, round
),

joined as (
    select rankings.*, listed.label, listed.rank
    from listed
    inner join rankings on {{ same(['case_id', 'reader_id', 'round'], 'listed', 'rankings') }}
)

-- A window is slow, and first places, which are all that votes have, need none.
select * exclude (rank, first_rank), 1 as place from joined where rank is not distinct from first_rank
union all
select
    * exclude (rank, first_rank),
    (1 + dense_rank() over (partition by case_id, reader_id, round order by rank))::integer
from joined
where rank is distinct from first_rank
