-- One row per match not yet played, with its effects, date and judge, and by its own board where both labels have played there.
-- Reads: _plausibly.forecasts, _plausibly.tournaments
--   match_id (key): The match.
--   label_a: One label. If it has never played, it is taken for any label at random.
--   label_b: The other.
--   p_a: Chance that label_a wins.
--   p_tie: Chance of a tie.
--   p_b: Chance that label_b wins.

select *, greatest(1 - p_a - p_b, 0) as p_tie from {{ published('tournaments', 'forecasts') }}
