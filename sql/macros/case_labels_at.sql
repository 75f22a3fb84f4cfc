-- The view case_labels as a run published it.
-- Parameters: run

from ${case_labels at run}
