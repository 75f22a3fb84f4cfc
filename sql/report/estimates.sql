-- The estimates: those of all the cases first, and then each question's or label's, from the commonest on.
-- Rest: select * from {schema}estimates
-- Reads: _plausibly.scales, marts/estimates

select estimates.* exclude (run_id, label, question), coalesce(label, question) as item, lowest, highest
from {{ mart('estimates') }} as estimates
left join (select question, points[1] as lowest, points[-1] as highest from {{ published('scales') }}) using (question)
order by
    segment != 'all',
    list_position(['ratings', 'rankings', 'documents'], source),
    max(estimate) filter (segment = 'all' and question is null) over (partition by source, label) desc,
    item, estimate desc, segment
