-- The word counts as numbers, with each row's fault. That quotes no cell, as rejects are exported.
-- Reads: {word_counts}

select distinct
    document_id,
    word,
    try_cast(count as double) as count,
    case
        when word is null then 'a word is blank'
        when (
            try_cast(count as double) between 0 and $max_count
            and try_cast(count as double) % 1 = 0
        ) is not true
            then format('the count of a word is not a whole number from 0 to {:,}', $max_count)
    end as fault
from {{ word_counts }}
where word is not null or count is not null
