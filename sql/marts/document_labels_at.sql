-- The view document_labels as a run published it.
-- Name: reserved
-- Parameters: run
-- Reads: marts/document_labels

from {{ ref('marts/document_labels', at='run') }}
