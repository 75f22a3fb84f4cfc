-- The view plausibilities as a run published it.
-- Parameters: run
-- Reads: marts/plausibilities

from {{ mart('plausibilities', at='run') }}
