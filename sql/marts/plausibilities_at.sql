-- The view plausibilities as a run published it.
-- Name: reserved
-- Parameters: run
-- Reads: marts/plausibilities

from {{ ref('marts/plausibilities', at='run') }}
