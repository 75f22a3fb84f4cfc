-- Which cases may belong to another category than their label's, such as a higher risk?
-- Reads: case_labels, category_plausibilities, labels

select cases.case_id, cases.label, labels.category, others.category as may_be, others.p_top1
from case_labels as cases
inner join labels using (label)
inner join category_plausibilities as others using (case_id)
where others.category != labels.category and others.p_top1 >= 0.2
order by others.p_top1 desc, cases.case_id
