-- One row per case, posterior draw and listed label. Empty unless the run had --keep-draws.
-- Reads: intermediate/fitted_labels
--   case_id (key): The case.
--   draw (key): Number of the draw, from 1.
--   label (key): A label that a reader of the case listed.
--   plausibility: The label's share in this draw. What is left of 1 belongs to unlisted labels.

select
    case_id,
    unnest(range(1, len(draws) + 1)) as draw,
    label,
    unnest(draws)::double as plausibility
from {{ ref('intermediate/fitted_labels') }}
where draws is not null
