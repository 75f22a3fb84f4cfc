-- How often each of some documents has each word. A word is a run of letters, digits and combining
-- marks, in lower case, and a Han character is a word by itself. In the other scripts that have no
-- spaces, every two letters in a row are a word, each with its marks.
-- Reads: {corpus}, {counts}, {documents}

{% set other = '\\p{Han}' ~ unspaced() %}
with runs as (
    select
        document_id,
        unnest(regexp_extract_all(
            nfc_normalize(lower(text)),
            '\p{Han}|(?:[^\PL{{ other }}]|[^\PN{{ other }}])(?:[^\PL{{ other }}]|[^\PN{{ other }}]|\pM)*'
            || '|[{{ unspaced() }}][{{ unspaced() }}\pM]*'
        )) as run
    from {{ corpus }}
    semi join {{ documents }} using (document_id)
),

lettered as (
    select
        *,
        case when regexp_matches(run, '^[{{ unspaced() }}]') then regexp_extract_all(run, '[\pL\pN]\pM*') end
            as letters
    from runs
),

tokens as (
    select
        document_id,
        unnest(case
            when letters is null then [run]
            when len(letters) = 1 then letters
            else [pair[1] || pair[2] for pair in list_zip(letters, letters[2:], true)]
        end) as word,
        1 as count
    from lettered
    union all
    select document_id, word, count::bigint
    from {{ counts }}
    semi join {{ documents }} using (document_id)
    where count > 0 and fault is null
)

select document_id, word, sum(count)::bigint as count
from tokens
group by all
