-- Each label's ratings over time, as lists of whole points. The best labels come first.
-- Rest: select * from {schema}leaderboard_history
-- Reads: marts/leaderboard_history, {all_ratings}

select
    board,
    label,
    list(period::varchar order by period) as periods,
    {% for name in ['rating', 'low', 'high'] %}
    list(round(history.{{ name }})::integer order by period) as {{ name }}s,
    {% endfor %}
from {{ mart('leaderboard_history') }} as history
inner join {{ all_ratings }} using (board, label)
group by board, label, linked_group, group_rank
order by linked_group, group_rank, board, label
