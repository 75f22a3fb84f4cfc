-- The leaderboards. Each label has its rank in the run $since, and the label that comes next.
-- Rest: select * from {schema}leaderboard order by linked_group, group_rank, board, label offset {kept}
-- Reads: marts/leaderboard, marts/win_probabilities

with ratings as (
    select *, lead(label) over (partition by board, linked_group order by group_rank, label) as rival
    from {{ mart('leaderboard') }}
)

select ratings.* exclude (run_id), p_better, case when $is_compared then earlier.group_rank end as old_rank
from ratings
left join {{ mart('win_probabilities') }} using (board, label, rival)
left join {{ mart('leaderboard', at='$since::integer') }} as earlier using (board, label)
order by ratings.linked_group, ratings.group_rank, board, label
