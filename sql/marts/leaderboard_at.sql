-- The view leaderboard as a run published it.
-- Parameters: run
-- Reads: marts/leaderboard

from {{ mart('leaderboard', at='run') }}
