-- The documents that are still as the published corpus labelled them.
-- Reads: _plausibly.corpora, _plausibly.documents, {documents}

select document_id
from {{ documents }}
semi join {{ published('corpora', 'documents') }} using (document_id, content_hash)
