-- In the classifier of withdrawn documents, number the words that no document has any more. No real
-- word begins with a space.
-- Reads: _plausibly.classifiers, {withdrawn}, {words}

with known as (
    select since_run, unnest(words) as word, generate_subscripts(words, 1) as place
    from _plausibly.classifiers
    semi join {{ withdrawn }} using (since_run)
),

renamed as (
    select since_run, list(coalesce(used.word, ' ' || place) order by place) as words
    from known
    left join (select distinct word from {{ words }}) as used on known.word = used.word
    group by since_run
)

update _plausibly.classifiers
set words = renamed.words
from renamed
where classifiers.since_run = renamed.since_run
