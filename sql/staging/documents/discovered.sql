-- The documents that are now in a class that was discovered.
-- Reads: _plausibly.classes, _plausibly.corpora, intermediate/documents

select documents.document_id, documents.label
from {{ ref('intermediate/documents') }} as documents
inner join {{ published('corpora', 'classes') }} as classes on documents.label = classes.label
where classes.discovered
