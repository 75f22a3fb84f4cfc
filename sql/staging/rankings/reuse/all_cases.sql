-- The cases just cleaned, and those that were kept.
-- Reads: {cases}, {kept}

from {{ cases }} union all by name select * exclude (signature) from {{ kept }}
