-- The sound ballots.
-- Reads: {checked}

from {{ checked }} where fault is null
