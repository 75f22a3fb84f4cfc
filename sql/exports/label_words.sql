-- The rows of label_words that may leave the warehouse unasked, ranked among themselves: the words
-- that at least five documents had when the classes were learned, and that are no numbers.
-- Reads: _plausibly.corpora, _plausibly.documents, marts/label_words

with classes as (
    select documents.label, count(*) as size, sum(count(*)) over () - count(*) as others
    from _plausibly.corpora
    inner join _plausibly.documents on corpora.since_run = documents.since_run
    where {{ held('corpora') }}
    group by documents.label
),

-- No warehouse stores how many documents have a word, but its weight follows from how many do inside
-- and outside its class, as in `telling_words`. These are all the weights that a rare word can have.
rare as (
    select label, inside / size * ln(inside / size / ((outside + 0.5) / (others + 1))) as weight
    from classes, range(1, 5) as own (inside), range(5) as other (outside)
    where inside + outside < 5 and inside <= size and outside <= others
)

select words.* replace (row_number() over (partition by words.label order by words.rank)::integer as rank)
from {{ ref('marts/label_words') }} as words
anti join rare on words.label = rare.label and abs(words.weight - rare.weight) < 1e-12
-- A number has a digit before any letter, or is a code with four digits or more.
where not regexp_matches(words.word, '^\PL*\pN|(\pN\PN*){4}')
