-- One row per document, with its most probable label.
-- Reads: intermediate/documents
--   document_id (key): The document.
--   label: Its known label, or else its most probable one.
--   probability: Chance that the label is right. 1 for a known label.
--   runner_up: The next most probable label. NULL if no other has a chance.
--   source: What it rests on: known, readers (of its case, with its words) or model (its words and any embedding).

from {{ ref('intermediate/documents') }}
