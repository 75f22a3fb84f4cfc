-- A corpus that is about to lose documents must not pass for unchanged if they are loaded again.
-- Reads: _plausibly.corpora, _plausibly.documents, {withdrawn}

update _plausibly.corpora
set content_hash = md5(content_hash)
where since_run in (
    select since_run
    from _plausibly.documents
    semi join {{ withdrawn }} using (since_run, document_id)
    where content_hash is not null
)
