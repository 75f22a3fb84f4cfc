-- The view document_labels as a run published it.
-- Parameters: run

from ${document_labels at run}
