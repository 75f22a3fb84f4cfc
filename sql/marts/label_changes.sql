-- One row per case or document whose label differs between two runs, or that only one of them has. A tie made or broken counts, though the label may stay.
-- Parameters: from_run, to_run
-- Reads: intermediate/labels
--   kind: Either case or document.
--   id: The case or the document.
--   old_label: Its label in from_run. NULL if only the other run has it.
--   new_label: Its label in to_run, likewise.
--   old_certainty: A case's certainty, or a document's probability, in from_run.
--   new_certainty: The same in to_run.

select
    kind,
    id,
    earlier.label as old_label,
    later.label as new_label,
    earlier.certainty as old_certainty,
    later.certainty as new_certainty
-- The report names the two runs itself, and the macro has them as parameters.
from {{ ref('intermediate/labels', at=from_run | default('from_run')) }} as earlier
full join {{ ref('intermediate/labels', at=to_run | default('to_run')) }} as later using (kind, id)
where earlier.label is distinct from later.label or earlier.tied_with is distinct from later.tied_with
