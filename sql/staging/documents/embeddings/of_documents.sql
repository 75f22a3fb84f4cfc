-- Some documents' own embeddings.
-- Reads: {documents}, {own}, {vectors}

select document_id, vector
from {{ vectors }}
semi join (from {{ own }} semi join {{ documents }} using (document_id) where content is not null)
    using (document_id)
