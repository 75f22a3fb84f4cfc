-- The rows of gold that have a label.
-- Reads: {given}

from {{ given }} where label is not null
