-- The accuracy of each model's first guess.
-- Reads: model_scores

select model, accuracy, low, high, naive_accuracy
from model_scores
where k = 1
order by accuracy desc
