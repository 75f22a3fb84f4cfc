-- For the cases to fit that no one ranking holds together: each label, with one that it was compared
-- with, or else with itself. A ranking that ties all its labels compares none.
-- Reads: {cases}, {rankings}

select distinct
    case_id,
    label,
    if(max(place) over ranking > 1, min(label) over ranking, label) as other
from {{ rankings }}
semi join (from {{ cases }} where changed and not is_linked_by_one and n_silent < n_units)
    using (case_id)
window ranking as (partition by case_id, reader_id, round)
order by case_id
