-- From given_documents and given_word_counts, all text, to staged_documents, staged_words and the
-- documents' rejects. linked_cases and linked_labels have the cases that documents can link to.

create temp table given_counts as
select distinct
    document_id,
    word,
    try_cast(count as double) as count,
    case
        when word is null then 'a word is blank'
        when (
            try_cast(count as double) between 0 and getvariable('max_count')
            and try_cast(count as double) % 1 = 0
        ) is not true
            then format(
                'the count of "{}" is "{}", not a whole number from 0 to {:,}',
                word, coalesce(count, ''), getvariable('max_count')
            )
    end as fault
from given_word_counts
where word is not null or count is not null;

create temp table given_corpus as
with documents as (
    select
        document_id,
        min(text) as text,
        min(known_label) as known_label,
        min(case_id) as case_id,
        case
            when min(text) != max(text) then 'its rows have different texts'
            when min(known_label) != max(known_label) then 'its rows have different known labels'
            when min(case_id) != max(case_id) then 'its rows have different cases'
        end as fault
    from given_documents
    where coalesce(document_id, text, known_label, case_id) is not null
    group by document_id
),

counted as (
    select
        document_id,
        sum(digest(concat(count, ':', word))) as content,
        min(fault) as fault
    from given_counts
    group by document_id
)

select
    coalesce(documents.document_id, counted.document_id) as document_id,
    case when counted.content is null then documents.text end as text,
    coalesce(counted.content, digest(documents.text)) as content,
    documents.known_label,
    documents.case_id,
    case
        when coalesce(documents.document_id, counted.document_id) is null then 'document_id is blank'
        else coalesce(documents.fault, counted.fault)
    end as fault
from documents
full join counted on documents.document_id = counted.document_id;

insert into staged_rejects (kind, id, reason)
select distinct 'document', document_id, fault from given_corpus where fault is not null;

-- A known label takes the catalogue's spelling if it has one, and else its own commonest.
create temp table staged_known_labels as
with spellings as (
    select known_label as spelling, folded(known_label) as folded, count(*) as uses
    from given_corpus
    where known_label is not null and fault is null
    group by known_label
),

alike as (
    select folded(label) as folded, min(label) as label
    from staged_catalogue
    group by all
    having count(*) = 1
)

select
    spellings.spelling,
    coalesce(
        exact.label,
        alike.label,
        first(spellings.spelling) over (
            partition by spellings.folded order by spellings.uses desc, spellings.spelling
        )
    ) as label,
    coalesce(exact.label, alike.label) is not null as in_catalogue
from spellings
left join staged_catalogue as exact on spellings.spelling = exact.label
left join alike on spellings.folded = alike.folded;

create temp table staged_documents as
select
    corpus.document_id,
    known.label as known_label,
    case when known.label is null then cases.case_id end as case_id,  -- a known label wins
    corpus.case_id is not null and cases.case_id is null as dangling,
    digest(
        to_json([
            corpus.document_id, corpus.content::varchar, known.label, known.in_catalogue::varchar,
            cases.case_id, cases.content_hash
        ])::varchar
    ) as content
from given_corpus as corpus
left join staged_known_labels as known on corpus.known_label = known.spelling
left join linked_cases as as_given on corpus.case_id = as_given.case_id
-- pandas writes 12 as 12.0 in a column with gaps, as this one usually is.
left join linked_cases as cases
    on coalesce(as_given.case_id, regexp_replace(corpus.case_id, '^(\d+)\.0$', '\1')) = cases.case_id
where corpus.fault is null;

create temp table staged_classes as
select label, bool_or(in_catalogue) as in_catalogue
from (
    select label, in_catalogue from staged_known_labels
    union all
    select label, true from linked_labels semi join staged_documents using (case_id)
)
group by label;

create temp view staged_words as
with tokens as (
    select document_id, unnest(words_of(text)) as word, 1 as count
    from given_corpus
    where fault is null
    union all
    select document_id, word, count::bigint
    from given_counts
    semi join staged_documents using (document_id)
    where count > 0
)

select document_id, word, sum(count)::bigint as count
from tokens
group by all;
