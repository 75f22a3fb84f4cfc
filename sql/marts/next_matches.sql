-- The n pairs of the overall leaderboard whose order is most worth settling, best first.
-- Parameters: n
-- Reads: _plausibly.rivalries, _plausibly.tournaments
--   label_a: The label that is rated higher now.
--   label_b: The other.
--   gain: How far one more match is expected to lower p_better × (1 - p_better), the doubt about their order.

select rivalries.label as label_a, rivalries.rival as label_b, rivalries.gain
from {{ published('tournaments', 'rivalries') }} as rivalries
where rivalries.board = 'all'
qualify
    row_number() over (order by rivalries.gain desc, rivalries.label, rivalries.rival) <= case
        when n >= 0 and n = floor(n) then n
        else error('n is a number of matches: a whole number from 0.')
    end
order by gain desc, label_a, label_b
