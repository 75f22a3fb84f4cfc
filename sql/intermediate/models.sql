-- Each model that has predictions, with each k.
-- Reads: _plausibly.predictions

select models.model, depths.k
from (select distinct model from {{ published('predictions') }} where n_above = 0) as models
cross join {{ depths() }}
