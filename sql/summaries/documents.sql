-- One row, which counts the published documents by what their labels rest on.
-- Reads: _plausibly.classes, _plausibly.corpora, intermediate/documents

select
    count(*) filter (source = 'known') as known,
    count(*) filter (source = 'readers') as from_readers,
    count(*) filter (source = 'model') as from_words,
    count(*) filter ({{ is_likely_wrong() }}) as likely_wrong,
    any_value(corpus.estimated_accuracy) filter ((select count(*) from {{ published('corpora', 'classes') }}) > 1)
        as estimated_accuracy,
    any_value(corpus.embedder) as embedder,
    any_value(corpus.concentration) as concentration
from {{ ref('intermediate/documents') }}, {{ published('corpora') }} as corpus
