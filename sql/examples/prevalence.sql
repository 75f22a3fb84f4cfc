-- How many cases does each label lead, allowing for the doubt? And how many by a plain count?
-- Reads: all_plausibilities, case_labels

select
    labels.label,
    sum(labels.p_top1) as expected_cases,
    sqrt(sum(labels.p_top1 * (1 - labels.p_top1))) as sd,
    count(*) filter (labels.label = cases.label) as counted_cases
from all_plausibilities as labels
inner join case_labels as cases using (case_id)
group by labels.label
order by expected_cases desc
