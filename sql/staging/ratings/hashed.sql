-- Each case and question, with a hash of all that its score depends on.
-- Reads: {cases}, {learning}

select case_id, question, md5(content || content_hash) as content_hash, cases.n_rows, question as shape
from {{ cases }} as cases
inner join {{ learning }} using (question)
