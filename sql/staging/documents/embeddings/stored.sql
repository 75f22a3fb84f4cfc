-- The stored embeddings of the wanted texts by the model $model, whichever analysis made them.
-- Reads: _plausibly.embeddings, {wanted}

select distinct on (text_hash) text_hash, vector
from _plausibly.embeddings
semi join {{ wanted }} using (text_hash)
where content_hash = $model
order by text_hash, since_run
