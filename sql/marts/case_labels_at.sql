-- The view case_labels as a run published it.
-- Parameters: run
-- Reads: marts/case_labels

from {{ mart('case_labels', at='run') }}
