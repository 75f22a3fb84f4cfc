-- One row, with what a run has to say about the documents.
-- Reads: {classes}, {documents}

select
    count(*) as used,
    count(*) filter (dangling) as dangling,
    (select count(*) from {{ classes }}) as classes
from {{ documents }}
