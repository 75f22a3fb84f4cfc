-- How long must the best model's shortlists be, to hold 90% of what readers find plausible?
-- Reads: model_scores, prediction_sets

select case_id, list(label order by score desc, label) as shortlist
from prediction_sets(
    (select arg_max(model, accuracy) from model_scores where k = 1), 0.9, target := 'listed'
)
group by case_id
order by case_id
