-- The word counts that have no fault.
-- Reads: {counts}

from {{ counts }} where fault is null
