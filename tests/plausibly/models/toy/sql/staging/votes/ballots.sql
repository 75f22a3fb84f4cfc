-- The sound ballots.
-- Reads: {given}

from {{ given }} where question is not null and choice is not null
