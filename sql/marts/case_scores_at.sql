-- The view case_scores as a run published it.
-- Parameters: run
-- Reads: marts/case_scores

from {{ mart('case_scores', at='run') }}
