-- How often each document has each word. A word is a run of letters, digits and combining marks,
-- in lower case, and a Han character is a word by itself.
-- Reads: {corpus}, {counts}, {documents}

with tokens as (
    select
        document_id,
        unnest(regexp_extract_all(
            nfc_normalize(lower(text)),
            '\p{Han}|(?:[^\PL\p{Han}]|[^\PN\p{Han}])(?:[^\PL\p{Han}]|[^\PN\p{Han}]|\pM)*'
        )) as word,
        1 as count
    from {{ corpus }}
    where fault is null
    union all
    select document_id, word, count::bigint
    from {{ counts }}
    semi join {{ documents }} using (document_id)
    where count > 0
)

select document_id, word, sum(count)::bigint as count
from tokens
group by all
