-- The review queue.
-- Rest: select * from {schema}review_queue order by priority offset {kept}
-- Reads: marts/review_queue, {standings}

select
    priority, kind, id, reason, standing,
    coalesce(cases.leaders, [queue.label]) as leaders,
    case when kind = 'case' then cases.certainty else queue.certainty end as certainty
from {{ mart('review_queue') }} as queue
left join {{ standings }} as cases on queue.kind = 'case' and queue.id = cases.case_id
order by priority
