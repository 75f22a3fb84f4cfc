-- Make withdrawn documents anonymous, with a $salt that is not kept. Their rows stay, as they count
-- towards the sizes that the classes had when they were learned.
-- Reads: _plausibly.documents, {withdrawn}

update _plausibly.documents as own
set document_id = md5($salt || own.document_id), case_id = null, content_hash = null
from {{ withdrawn }} as withdrawn
where own.since_run = withdrawn.since_run and own.document_id = withdrawn.document_id
