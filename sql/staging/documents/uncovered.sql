-- A unit for each document that is left to the stored classifier. Its hash takes in the corpus's,
-- without the mark that pruning adds to that.
-- Reads: {covered}, {documents}, {unit}

select document_id, md5(concat(left(corpus.content_hash, 32), documents.content_hash)) as content_hash
from {{ documents }} as documents
anti join {{ covered }} as covered using (document_id)
cross join {{ unit }} as corpus
