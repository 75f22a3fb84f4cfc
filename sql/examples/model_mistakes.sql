-- Where is a model surely wrong? Its first guess differs from a clear label.
-- Reads: case_labels, predictions, review_queue

with guesses as (
    select model, case_id, label, score
    from predictions
    qualify rank() over (partition by model, case_id order by score desc) = 1
)

select guesses.model, case_id, guesses.label as guess, guesses.score, cases.label, cases.certainty
from guesses
inner join case_labels as cases using (case_id)
where
    guesses.label != cases.label
    and case_id not in (select id from review_queue where kind = 'case')
order by guesses.score desc
