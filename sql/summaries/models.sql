-- One row, which counts the models that have predictions.
-- Reads: _plausibly.predictions

select count(distinct model) as models
from _plausibly.predictions
where {{ held('predictions') }} and n_above = 0
