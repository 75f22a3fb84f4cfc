-- One row, which counts the models that have predictions.
-- Reads: _plausibly.predictions

select count(distinct model) as models from {{ published('predictions') }} where n_above = 0
