-- One row, which counts the questions and the published scores, and lists what deserves a warning.
-- Reads: _plausibly.scores, {cases}, {ratings}

with questions as (
    select question, bool_or(is_trusted) as has_trusted, max(n_readers) as most_readers
    from (
        select question, bool_or(is_trusted) as is_trusted,
            count(*) filter (is_trusted is not false and (nth = 1 or reader_id is null)) as n_readers
        from {{ ratings }}
        group by question, case_id
    )
    group by question
)

select
    count(*) as questions,
    coalesce(list(question order by question) filter (has_trusted is null), []) as untrusted,
    list(question order by question) filter (most_readers = 1) as read_once,
    (select count(*) from {{ published('scores') }}) as published,
    (select count(*) from {{ published('scores') }} anti join {{ cases }} using (case_id, question)) as removed
from questions
