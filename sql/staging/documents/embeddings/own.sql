-- For each document with an embedding of its own, a number that changes when that does. It is NULL if
-- the embedding can't be used. Hashing the lists' text would take many times as long.
-- Reads: {vectors}

with marked as (
    select
        document_id,
        case
            when len(vector) = len($probe::double[]) and list_count(vector) = len(vector)
                then list_dot_product(vector::double[], $probe::double[])
        end as mark
    from {{ vectors }}
)

select
    document_id,
    null::varchar as text_hash,
    case when isfinite(sum(mark)) and min(mark) = max(mark) and count(mark) = count(*)
        then format('{:.9e}', min(mark))
    end as content
from marked
group by document_id
