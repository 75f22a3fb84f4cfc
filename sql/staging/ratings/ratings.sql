-- One part of the sound ratings. A reader's first is any one of their rounds.
-- Reads: {checked}

select
    case_id,
    question,
    reader_id,
    (row_number() over (
        partition by case_id, question, reader_id order by md5(case_id || round), rating
    ))::integer as nth,
    rating,
    is_trusted
from {{ checked }}
where fault is null
