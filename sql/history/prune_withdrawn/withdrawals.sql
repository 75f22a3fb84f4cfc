-- Give the withdrawals the anonymous ids of their documents.
-- Reads: _plausibly.withdrawals, {withdrawn}

update _plausibly.withdrawals
set document_id = md5($salt || document_id)
where rowid in (select row_id from {{ withdrawn }})
