-- The rows of label_words that may leave the warehouse unasked, ranked among themselves: the words
-- that at least five documents had when the classes were learned, and that are no numbers.
-- Reads: _plausibly.corpora, _plausibly.documents, marts/label_words

with words as {{ mart('label_words') }},

classes as (
    select documents.label, count(*) as size, (sum(count(*)) over () - count(*))::bigint as others
    from {{ published('corpora', 'documents') }} as documents
    group by documents.label
),

-- No warehouse stores how many documents have a word, but `telling_words` made its weight of how
-- many do inside and outside its class. So each count inside is tried, with its best count outside.
trials as (
    select label, word, weight, size, others, unnest(generate_series(1, size)) as inside
    from words
    inner join classes using (label)
),

counts as (
    select *, inside / size as p, greatest(round(p * exp(-weight / p) * (others + 1) - 0.5), 0) as outside
    from trials
),

-- A word stays behind if no counts give its weight, or if any that do are too low.
common as (
    select label, word
    from counts
    where abs(p * ln(p * (others + 1) / (outside + 0.5)) - weight) < 1e-12
    group by label, word
    having min(inside + outside) >= 5
)

select * replace (row_number() over (partition by label order by rank)::integer as rank)
from words
semi join common using (label, word)
-- A number has a digit before any letter, or is a code with four digits or more.
where not regexp_matches(word, '^\PL*\pN|(\pN\PN*){4}')
