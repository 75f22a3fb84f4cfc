-- The leaderboards, with each label's rank in the run $since.
-- Rest: select * from {schema}leaderboard order by group_rank, board, label offset {kept}
-- Reads: marts/leaderboard

select ratings.* exclude (run_id), case when $since != ratings.run_id then earlier.group_rank end as old_rank
from {{ mart('leaderboard') }} as ratings
left join {{ mart('leaderboard', at='$since::integer') }} as earlier using (board, label)
order by ratings.group_rank, board, label
