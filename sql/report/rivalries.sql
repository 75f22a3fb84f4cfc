-- The win chances, those among the best labels first.
-- Rest: select pairs.* from {schema}win_probabilities as pairs join {schema}leaderboard as own using (board, label) join {schema}leaderboard as other on (pairs.board, rival) = (other.board, other.label) order by greatest(own.linked_group, other.linked_group), greatest(own.group_rank, other.group_rank), pairs.board, pairs.label, rival offset {kept}
-- Reads: marts/leaderboard, marts/win_probabilities

select pairs.* exclude (run_id)
from {{ mart('win_probabilities') }} as pairs
inner join {{ mart('leaderboard') }} as own using (board, label)
inner join {{ mart('leaderboard') }} as other on pairs.board = other.board and pairs.rival = other.label
order by greatest(own.linked_group, other.linked_group), greatest(own.group_rank, other.group_rank), pairs.board, pairs.label, pairs.rival
