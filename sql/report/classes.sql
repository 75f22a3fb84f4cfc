-- The largest classes, with their telling words.
-- Reads: marts/label_quality, marts/label_words

with words as (
    select label, list(left(word, 40) order by rank)[:6] as words
    from {{ ref('marts/label_words') }}
    group by label
)

select quality.* exclude (run_id), coalesce(words.words, []) as words, count(*) over () as n_classes
from {{ ref('marts/label_quality') }} as quality
left join words using (label)
order by n_documents desc, label
limit 200
