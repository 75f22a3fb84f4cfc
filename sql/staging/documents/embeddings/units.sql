-- A unit for each text that this analysis has embedded, or that none has.
-- Reads: _plausibly.embeddings, {texts}

select distinct text_hash, $model as content_hash
from {{ texts }}
where
    text_hash in (select text_hash from {{ published('embeddings') }} where content_hash = $model)
    or text_hash not in (select text_hash from _plausibly.embeddings where content_hash = $model)
