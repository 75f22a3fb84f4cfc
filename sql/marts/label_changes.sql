-- One row per case or document whose label differs between two runs, or that only one of them has. A tie made or broken counts, though the label may stay.
-- Name: reserved
-- Parameters: from_run, to_run
-- Reads: intermediate/changed_labels
--   kind: Either case or document.
--   id: The case or the document.
--   old_label: Its label in from_run. NULL if only the other run has it.
--   new_label: Its label in to_run, likewise.
--   old_certainty: A case's certainty, or a document's probability, in from_run.
--   new_certainty: The same in to_run.

from {{ ref('intermediate/changed_labels', from_run='from_run', to_run='to_run') }}
