-- The ratings to learn from: all, or those of random cases and of any that a few trusted readers rated.
-- Reads: {cases}, {learning}, {ratings}

select ratings.*
from {{ ratings }} as ratings
semi join (
    select case_id, question
    from {{ cases }}
    inner join {{ learning }} using (question)
    qualify share_learned >= 1 or row_number() over (
        partition by question order by has_trusted desc, md5(concat($seed, ':', case_id))
    ) <= ceil(share_learned * n_cases)
) using (case_id, question)
