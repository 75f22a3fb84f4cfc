-- Each case as the report tells it: with all the labels that lead, and no certainty from one reader.
-- Reads: intermediate/fitted_labels, intermediate/standings

with cases as {{ ref('intermediate/standings') }},

leaders as (
    select case_id, list(label order by label) as leaders
    from (
        select case_id, label, p_top1
        from {{ ref('intermediate/fitted_labels') }}
        semi join (from cases where tied) using (case_id)
        qualify p_top1 > max(p_top1) over (partition by case_id) - 1e-9
    )
    group by case_id
)

select
    cases.* replace (case when standing != 'read once' then cases.certainty end as certainty),
    cases.certainty as own_certainty,
    coalesce(leaders.leaders, [cases.label]) as leaders
from cases
left join leaders using (case_id)
