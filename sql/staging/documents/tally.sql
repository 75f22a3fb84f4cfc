-- One row, with what a run has to say about the documents.
-- Reads: {classes}, {documents}, {published_classes}

select
    count(*) as used,
    count(*) filter (dangling) as dangling,
    (select count(*) from {{ classes }}) as classes,
    (select min(label) from {{ classes }}) as first_class,
    (select count(*) from {{ published_classes }}) as published_classes
from {{ documents }}
