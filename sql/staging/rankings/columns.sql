-- The rankings as a sampler gets them, with numbers for the readers and the rounds.
-- Reads: {rankings}

with readers as (
    select reader_id, row_number() over (order by reader_id) - 1 as reader
    from (select distinct reader_id from {{ rankings }} where reader_id is not null)
)

select
    case_id,
    reader,
    {{ digest('round') }}::ubigint as round,
    label,
    place,
    weight,
    omitted = 'unseen' as unseen
from {{ rankings }}
left join readers using (reader_id)
