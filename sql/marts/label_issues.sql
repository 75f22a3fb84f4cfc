-- One row per document with a known label, with the chance that the label is wrong.
-- Reads: intermediate/documents
--   document_id (key): The document.
--   known_label: The label that it was given.
--   suggested_label: The likeliest class if that label is wrong. NULL if it was not checked.
--   p_wrong: Chance that the label is wrong, given the text and the noise that the other labels show. NULL if it was not checked, as for a class's only known label.

select document_id, label as known_label, suggested_label, p_wrong
from {{ ref('intermediate/documents') }}
where source = 'known'
