-- The units that keep their results.
-- Reads: {units}

from {{ units }} where not changed
