-- Each document: as its corpus labelled it, or else as the stored classifier did.
-- Reads: _plausibly.classifications, _plausibly.corpora, _plausibly.documents, _plausibly.withdrawals

select * exclude (since_run, content_hash)
from {{ published('corpora', 'documents') }}
anti join {{ published('withdrawals') }} using (document_id)

union all by name

select * exclude (since_run, content_hash) from {{ published('classifications') }}
