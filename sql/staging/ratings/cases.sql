-- One part of the cases, once for each question, with a hash of their ratings and segments.
-- Reads: {memberships}, {ratings}

select case_id, question, n_rows, has_trusted, md5(concat(rated, '/', segmented)) as content
from (
    select
        case_id,
        question,
        count(*) as n_rows,
        bool_or(is_trusted is not false) as has_trusted,
        sum({{ digest("concat(rating, ':', is_trusted, ':', reader_id)") }}) as rated
    from {{ ratings }}
    group by case_id, question
)
left join (
    select case_id, question, sum({{ digest('segment') }}) as segmented
    from {{ memberships }}
    group by case_id, question
) using (case_id, question)
