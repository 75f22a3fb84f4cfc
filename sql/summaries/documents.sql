-- One row, which counts the published documents by what their labels rest on.
-- Reads: _plausibly.corpora, _plausibly.documents

select
    count(*) filter (source = 'known') as known,
    count(*) filter (source = 'readers') as from_readers,
    count(*) filter (source = 'model') as from_words,
    any_value(estimated_accuracy) as estimated_accuracy
from _plausibly.documents
inner join _plausibly.corpora using (since_run)
where {{ held('corpora') }}
