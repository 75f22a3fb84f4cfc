-- The cases that matter most: the head of the review queue and, one in five, those with a new label.
-- Reads: _plausibly.rankings, marts/plausibilities, {changes}, {queue}, {standings}

with wanted as (
    select
        cases.*,
        queue.reason,
        changes.old_label,
        row_number() over (order by queue.priority nulls last, cases.certainty, cases.case_id)
            as place,
        case when changes.old_label is not null then 5 * row_number() over (
            order by changes.old_label is null, cases.certainty desc, cases.case_id
        ) end as place_as_changed
    from {{ standings }} as cases
    left join {{ queue }} as queue on queue.kind = 'case' and cases.case_id = queue.id
    left join {{ changes }} as changes on changes.kind = 'case' and cases.case_id = changes.id
),

shown as (from wanted order by least(place, place_as_changed), place limit 5000),

labels as (
    select
        case_id,
        count(*) as n_labels,
        string_agg(plausible.label, ' = ' order by plausible.label)
            filter (p_top1 > shown.certainty - 1e-9) as leaders,
        list(
            (plausible.label, round(plausible.plausibility, 3), round(q05, 3), round(q95, 3), round(p_top1, 3))
            order by rank, plausible.label
        )[:15] as labels
    from {{ ref('marts/plausibilities') }} as plausible
    inner join shown using (case_id)
    group by case_id
),

rankings as (
    select
        case_id, reader_id, round, weight,
        count(*) as n_labels,
        list((label, place) order by place, label)[:12] as places
    from _plausibly.rankings
    semi join shown using (case_id)
    where {{ held('rankings') }}
    group by case_id, reader_id, round, weight
    qualify row_number() over (partition by case_id order by weight desc, reader_id, round) <= 12
),

readers as (
    select
        case_id,
        list((reader_id, weight, n_labels, places) order by weight desc, reader_id, round) as rankings
    from rankings
    group by case_id
)

select
    shown.place, case_id as id, if(shown.tied, labels.leaders, shown.label) as label, shown.tied,
    round(shown.certainty, 3) as certainty, shown.standing,
    shown.reason, shown.old_label, shown.converged, shown.n_rankings,
    round(shown.unlisted_plausibility, 3) as unlisted, labels.n_labels, labels.labels,
    readers.rankings
from shown
inner join labels using (case_id)
inner join readers using (case_id)
order by least(shown.place, shown.place_as_changed), shown.place
