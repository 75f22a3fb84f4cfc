-- The sound documents, each with its known label or its ranked case, and a hash of all that it depends on.
-- Reads: {cases}, {corpus}, {embedded}, {known_labels}

select
    corpus.document_id,
    known.label as known_label,
    case when known.label is null then cases.case_id end as case_id,  -- a known label wins
    corpus.case_id is not null and cases.case_id is null as dangling,
    embedded.text_hash,
    md5(concat(
        to_json([
            corpus.document_id, corpus.content, known.label, known.in_catalogue::varchar,
            cases.case_id, cases.content_hash
        ])::varchar,
        embedded.content
    )) as content_hash
from {{ corpus }} as corpus
left join {{ embedded }} as embedded on corpus.document_id = embedded.document_id
left join {{ known_labels }} as known on corpus.known_label = known.spelling
left join {{ cases }} as as_given on corpus.case_id = as_given.case_id
-- pandas writes 12 as 12.0 in a column with gaps, as this one usually is.
left join {{ cases }} as cases
    on coalesce(as_given.case_id, regexp_replace(corpus.case_id, '^(\d+)\.0$', '\1')) = cases.case_id
where corpus.fault is null
