-- The cases, from the most doubtful on. Each has its details while their rows are within $most_rows.
-- Rest: select cases.* from {schema}case_labels as cases left join {schema}review_queue as queue on kind = 'case' and id = case_id order by priority nulls last, cases.certainty, case_id offset {kept}
-- Reads: _plausibly.rankings, {all_queue}, {standings}

with sizes as (
    select case_id, count(*) as n_rows from {{ published('rankings') }} group by case_id
)

select
    cases.case_id as id, cases.leaders, cases.certainty, cases.standing, runner_up, runner_up_certainty, gold,
    n_rankings, n_rejected, converged, rhat, ess, queue.reason,
    n_rows <= $most_rows
    and sum(n_rows) filter (n_rows <= $most_rows) over (
        order by queue.priority nulls last, own_certainty, cases.case_id
    ) <= $most_rows as has_details
from {{ standings }} as cases
inner join sizes using (case_id)
left join {{ all_queue }} as queue on queue.kind = 'case' and cases.case_id = queue.id
order by queue.priority nulls last, own_certainty, cases.case_id
