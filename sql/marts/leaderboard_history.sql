-- One row per board, label and period, from the label's first match on. It is empty unless matches have played_at.
-- Reads: _plausibly.past_ratings, _plausibly.tournaments
--   board (key): The board.
--   label (key): A label that had played there by then.
--   period (key): The first day of a day, week, month, quarter, year or decade in which any match was played. The last is the leaderboard's.
--   rating: Its rating then, judged from all the matches, later ones too.
--   low: Lower end of a 90% interval for the rating.
--   high: Upper end of that interval.

from {{ published('tournaments', 'past_ratings') }}
