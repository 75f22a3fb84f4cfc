-- The view plausibilities as a run published it.
-- Parameters: run

from ${plausibilities at run}
