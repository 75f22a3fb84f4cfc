-- A corpus that loses documents must not pass for unchanged if they are loaded again. Its hash stays
-- in front, as those of its classifications take that in.
-- Reads: _plausibly.corpora, {withdrawn}

update _plausibly.corpora
set content_hash = left(content_hash, 32) || ' pruned'
where since_run in (select since_run from {{ withdrawn }})
