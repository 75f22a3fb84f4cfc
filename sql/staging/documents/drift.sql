-- One row: how far the documents have moved since the published corpus was learned.
-- Reads: {classes}, {classifications}, {corpora}, {covered}, {uncovered}

select
    stored.basis is not null and (select count(*) from {{ classes }}) > 1 as has_classifier,
    stored.content_hash = fresh.content_hash as is_same,
    stored.basis = fresh.basis as has_same_basis,
    stored.embedder = fresh.embedder as has_same_embedder,
    (greatest(stored.n_documents, fresh.n_documents) - (select count(*) from {{ covered }}) - (
        select count(*)
        from {{ classifications }} as classified
        semi join {{ uncovered }} as uncovered using (document_id, content_hash)
        where classified.since_run <= stored.since_run
    )) / stored.n_documents as changed
from {{ corpora }} as stored, {{ unit }} as fresh
