-- The view document_labels as a run published it.
-- Parameters: run
-- Reads: marts/document_labels

from {{ mart('document_labels', at='run') }}
