-- The cases and documents whose label differs between the runs `from_run` and `to_run`.
-- Reads: marts/case_labels, marts/document_labels

with earlier as (
    select 'case' as kind, case_id as id, label, certainty, case when tied then runner_up end as tied_with
    from {{ ref('marts/case_labels', at=from_run) }}
    union all
    select 'document', document_id, label, probability, null from {{ ref('marts/document_labels', at=from_run) }}
),

later as (
    select 'case' as kind, case_id as id, label, certainty, case when tied then runner_up end as tied_with
    from {{ ref('marts/case_labels', at=to_run) }}
    union all
    select 'document', document_id, label, probability, null from {{ ref('marts/document_labels', at=to_run) }}
)

select
    coalesce(earlier.kind, later.kind) as kind,
    coalesce(earlier.id, later.id) as id,
    earlier.label as old_label,
    later.label as new_label,
    earlier.certainty as old_certainty,
    later.certainty as new_certainty
from earlier
full join later on earlier.kind = later.kind and earlier.id = later.id
where earlier.label is distinct from later.label or earlier.tied_with is distinct from later.tied_with
