-- Every label that changed since the run before.
-- Reads: intermediate/changed_labels

from {{ ref('intermediate/changed_labels', from_run='$previous_run::integer', to_run=run_id()) }}
