-- The hash of each document's text, if $wanted.
-- Reads: {corpus}

select document_id, md5(whole_text) as text_hash, md5(whole_text) as content
from {{ corpus }}
where $wanted and whole_text is not null and fault is null
