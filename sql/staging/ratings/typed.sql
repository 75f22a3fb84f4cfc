-- The ratings, with numbers for text and one spelling of each question.
-- Reads: {answers}, {questions}

select
    case_id,
    reader_id,
    round,
    coalesce(questions.label, 'rating') as question,
    answers.rating as written,
    -- Adding 0 turns -0 into 0.
    case when abs({{ as_number('answers.rating') }}) < 1e15 then {{ as_number('answers.rating') }} + 0 end as rating,
    {{ is_trusted() }} as is_trusted
from {{ answers }} as answers
left join {{ questions }} as questions on answers.question = questions.spelling
