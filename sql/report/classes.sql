-- The classes, with their telling words. Only with `texts` do those include rare words and numbers.
-- Rest: select * from {schema}label_quality order by n_documents desc, label offset {kept}
-- Reads: exports/label_words, marts/label_quality, marts/label_words

with words as (
    select label, list(word order by rank) as words
    from {% if texts %}{{ mart('label_words') }}{% else %}{{ ref('exports/label_words') }}{% endif %}
    group by label
)

select quality.* exclude (run_id), coalesce(words.words, []) as words
from {{ mart('label_quality') }} as quality
left join words using (label)
order by n_documents desc, label
