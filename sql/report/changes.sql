-- Each case, document and score that is new or gone since the run $since, or whose label or standing moved.
-- Rest: select 'case' as kind, case_id as id, old.label as was, new.label as is_now, old.certainty as old_value, new.certainty as new_value from {schema}case_labels_at({since}) as old full join {schema}case_labels as new using (case_id) union all select 'document', document_id, old.label, new.label, old.probability, new.probability from {schema}document_labels_at({since}) as old full join {schema}document_labels as new using (document_id) union all select 'rating', case_id, old.question, new.question, old.score, new.score from {schema}case_scores_at({since}) as old full join {schema}case_scores as new using (case_id, question)
-- Reads: marts/review_queue, report/documents, report/scores, report/standings, report/states

{% set since = '$since::integer' %}
with earlier as {{ ref(
    'report/states',
    standings=ref('report/standings', at=since),
    documents=ref('report/documents', at=since, all_queue=mart('review_queue', at=since), texts=none),
    scores=ref('report/scores', at=since)
) }},

later as {{ ref('report/states', documents=all_documents, scores=all_scores) }},

compared as (
    select
        coalesce(earlier.kind, later.kind) as kind,
        coalesce(earlier.id, later.id) as id,
        coalesce(earlier.question, later.question) as question,
        len(earlier.leaders) > 1 as was_tied,
        len(later.leaders) > 1 as is_tied,
        list_filter([
            case
                when earlier.id is null then 'new'
                when later.id is null then 'removed'
                when earlier.leaders = later.leaders then null
                -- A label that only gains an equal, or loses it, has not changed.
                when was_tied = is_tied or not list_has_any(earlier.leaders, later.leaders) then 'relabelled'
            end,
            case when is_tied > was_tied then 'into a tie' when is_tied < was_tied then 'out of a tie' end,
            case when earlier.standing != later.standing then 'now ' || later.standing end
        ], lambda found: found is not null) as change,
        coalesce(earlier.leaders, []) as old_leaders,
        earlier.certainty as old_certainty,
        earlier.score as old_score,
        earlier.standing as old_standing,
        coalesce(later.leaders, []) as leaders,
        later.certainty,
        later.score,
        later.standing
    from earlier
    full join later on {{ same(['kind', 'id', 'question'], 'earlier', 'later') }}
)

select * exclude (was_tied, is_tied)
from compared
where $is_compared and len(change) > 0
order by
    list_position(['relabelled', 'into a tie', 'out of a tie', 'removed', 'now in doubt'], change[1]),
    change[1] = 'new', kind, id, question
