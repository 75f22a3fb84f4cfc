-- Every label that is new, changed or gone since the run $since, with the labels that tie for it.
-- Rest: select * from {schema}label_changes({since}, {run}) order by old_label is null, new_label is null, kind, id offset {kept}
-- Reads: marts/label_changes, report/standings, {standings}

select
    kind, id,
    case when old_label is null then 'new' when new_label is null then 'removed' else 'changed' end as change,
    coalesce(earlier.leaders, list_filter([old_label], lambda label: label is not null)) as old_leaders,
    case when kind = 'case' then earlier.certainty else old_certainty end as old_certainty,
    earlier.standing as old_standing,
    coalesce(later.leaders, list_filter([new_label], lambda label: label is not null)) as leaders,
    case when kind = 'case' then later.certainty else new_certainty end as certainty,
    later.standing
from {{ ref('marts/label_changes', from_run='$since::integer', to_run=run_id()) }}
left join {{ ref('report/standings', at='$since::integer') }} as earlier on kind = 'case' and id = earlier.case_id
left join {{ standings }} as later on kind = 'case' and id = later.case_id
order by change = 'new', change = 'removed', kind, id
