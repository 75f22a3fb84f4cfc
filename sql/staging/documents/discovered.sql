-- The documents that the last labelling put in a class that it discovered.
-- Reads: {published_classes}, {published_documents}

select documents.document_id, documents.label
from {{ published_documents }} as documents
inner join {{ published_classes }} as classes on documents.label = classes.label
where classes.discovered
