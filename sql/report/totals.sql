-- One row, with the counts of the summary.
-- Reads: _plausibly.rankings, _plausibly.rejects, summaries/cases, {all_changes}, {all_documents}
-- Reads: {all_scores}

from {{ ref('summaries/cases') }}, (
    select
        count(*) as documents,
        count(*) filter (standing = 'known') as known,
        count(*) filter (standing = 'clear') as clear_documents,
        count(*) filter (standing = 'in doubt') as queued_documents,
        count(*) filter (source = 'known' and standing = 'in doubt') as doubted_known,
        count(*) filter (source != 'known') as inferred
    from {{ all_documents }}
), (
    select
        count(*) as changes,
        (select histogram(one) from (select unnest(change) as one from {{ all_changes }})) as by_change
    from {{ all_changes }}
), (
    select
        count(*) as scores,
        count(*) filter (standing = 'clear') as clear_scores,
        count(*) filter (standing = 'read once') as scores_read_once,
        count(*) filter (not converged) as unconverged_scores,
        count(distinct id) filter (standing != 'clear') as queued_ratings
    from {{ all_scores }}
), (
    select
        (select histogram(kind) from {{ published('rejects') }}) as rejected,
        (select list(distinct omitted order by omitted) from {{ published('rankings') }}) as omitted
)
