-- One row per board and ordered pair. Past a board's best 300, a label is paired with those within five places.
-- Reads: _plausibly.rivalries, _plausibly.tournaments
--   board (key): The board.
--   label (key): A label.
--   rival (key): Another. If no chain of matches links the two, the chances are NULL.
--   p_win: Chance that the label wins their next match, with every effect at zero.
--   p_tie: Chance of a tie.
--   p_loss: Chance that the rival wins.
--   p_better: Chance that the label is truly the stronger.

with once as {{ published('tournaments', 'rivalries') }},

both_ways as (
    select board, label, rival, p_win, p_loss, p_better, linked from once
    union all
    select board, rival, label, p_loss, p_win, 1 - p_better, linked from once
)

select
    board,
    label,
    rival,
    case when linked then p_win end as p_win,
    case when linked then greatest(1 - p_win - p_loss, 0) end as p_tie,
    case when linked then p_loss end as p_loss,
    case when linked then p_better end as p_better
from both_ways
