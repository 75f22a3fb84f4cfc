-- The documents of the published corpus that have changed or gone, if it `$is_kept`.
-- Reads: _plausibly.corpora, _plausibly.documents, {covered}

select document_id from {{ published('corpora', 'documents') }} anti join {{ covered }} using (document_id)
where $is_kept
