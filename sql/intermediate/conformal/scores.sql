-- The scores of the model that the macro's parameter `model` names.
-- Reads: _plausibly.predictions

select predictions.case_id, predictions.label, predictions.score, predictions.in_catalogue
from _plausibly.predictions
where {{ held('predictions') }} and predictions.model = model
