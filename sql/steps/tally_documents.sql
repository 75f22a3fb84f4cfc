select
    count(*) as documents,
    count(*) filter (dangling) as dangling,
    (select count(*) from staged_classes) as classes,
    (select count(*) from staged_rejects where kind = 'document') as rejected,
    (select count(*) from published_documents) as published,
    (select count(*) from published_documents anti join staged_documents using (document_id))
        as removed,
    md5(concat(getvariable('document_model'), sum(content))) as content_hash,
    (select content_hash from published_corpus) as published_hash,
    (
        select coalesce(list([spelling, label] order by spelling), [])
        from staged_known_labels
        where spelling != label
    ) as respelt,
    (
        select coalesce(list([id, reason] order by id), [])
        from (from staged_rejects where kind = 'document' order by id limit 20)
    ) as first_rejects
from staged_documents
