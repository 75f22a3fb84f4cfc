-- Each question's agreement.
-- Reads: marts/question_agreement

select * exclude (run_id) from {{ mart('question_agreement') }} order by question
