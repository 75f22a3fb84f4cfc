-- Which pairs of labels do readers find hardest to tell apart?
-- Reads: case_labels

select
    least(label, runner_up) as label,
    greatest(label, runner_up) as other_label,
    count(*) as n_cases
from case_labels
where runner_up_certainty >= 0.2
group by all
order by n_cases desc, 1, 2
limit 10
