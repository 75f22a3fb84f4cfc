-- The rows that say something. One with no label or no rank is an abstention, and takes no part.
-- Reads: {given}

from {{ given }} where label is not null and rank is not null
