-- A training set with soft labels: for each case, a target vector over the catalogue, by name.
-- Reads: all_plausibilities

select
    case_id,
    list(label order by label) as labels,
    list(plausibility order by label) as target
from all_plausibilities
group by case_id
order by case_id
