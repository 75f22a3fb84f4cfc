-- One row per board and label, with its rating from the matches. If strengths drift, that is at the time of the last match.
-- Reads: _plausibly.ratings, _plausibly.tournaments
--   board (key): all for every match, or else a category of them.
--   label (key): A label that played there.
--   rating: 1000 + 400 log10 of its strength over the board's geometric mean, with every effect at zero.
--   low: Lower end of a 90% interval for the rating.
--   high: Upper end of that interval.
--   rank: Its place by rating, from 1. NULL if the board has several linked groups.
--   best_rank: Better end of a 90% interval for its true rank.
--   worst_rank: Worse end of that interval.
--   p_best: Chance that it is the board's strongest. NULL likewise.
--   score: Its expected share of the points against the board's other labels, a tie being half. NULL likewise.
--   n_matches: The summed weight of its matches there. With --trusted, of the trusted judges'.
--   converged: Whether its chains have, and those of the effects and the margin.
--   linked_group: 1 for the most labels that chains of matches link. Different groups have no order.
--   group_rank: Its place by rating within its linked group, from 1.

select
    * replace (
        case when max(linked_group) over board = 1 then rank end as rank,
        case when max(linked_group) over board = 1 then p_best end as p_best,
        case when max(linked_group) over board = 1 then score end as score
    ),
    (rank() over (partition by board, linked_group order by ratings.rank))::integer as group_rank
from {{ published('tournaments', 'ratings') }} as ratings
window board as (partition by board)
