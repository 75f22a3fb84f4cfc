-- The view case_labels as a run published it.
-- Name: reserved
-- Parameters: run
-- Reads: marts/case_labels

from {{ ref('marts/case_labels', at='run') }}
