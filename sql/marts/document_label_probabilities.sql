-- One row per document and likely label: its top two, and up to 18 more with a chance from 0.001.
-- Reads: _plausibly.classification_chances, _plausibly.classifications, _plausibly.corpora
-- Reads: _plausibly.document_classes, _plausibly.withdrawals
--   document_id (key): The document.
--   label (key): The label.
--   probability: Chance that it is the document's label.

from {{ published('corpora', 'document_classes') }}
anti join {{ published('withdrawals') }} using (document_id)

union all by name

from {{ published('classifications', 'classification_chances', 'document_id') }}
