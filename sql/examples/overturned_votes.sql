-- Where does Plausibly choose another label than the readers' vote by inverse rank?
-- Reads: case_labels, plausibilities

select
    cases.case_id,
    cases.label,
    cases.certainty,
    arg_max(labels.label, labels.irn) as voted_label
from case_labels as cases
inner join plausibilities as labels using (case_id)
group by all
having max(labels.irn) > max(labels.irn) filter (labels.label = cases.label) + 1e-9
order by cases.certainty desc
