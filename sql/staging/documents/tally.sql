-- One row, with what a run has to say about the documents.
-- Reads: _plausibly.classes, _plausibly.corpora, {classes}, {documents}

select
    count(*) as used,
    count(*) filter (dangling) as dangling,
    (select count(*) from {{ classes }}) as classes,
    (select min(label) from {{ classes }}) as first_class,
    (select count(*) from {{ published('corpora', 'classes') }}) as published_classes
from {{ documents }}
