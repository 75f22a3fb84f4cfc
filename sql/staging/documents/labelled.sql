-- The documents as the sampler gets them.
-- Reads: {documents}

select document_id, known_label, case_id from {{ documents }}
