-- One row, with the counts of the summary.
-- Reads: marts/document_labels, marts/rejects, {changes}, {queue}, {standings}

from (
    select
        count(*) as cases,
        count(*) filter (standing = 'clear') as clear_cases,
        count(*) filter (standing = 'in doubt') as in_doubt,
        count(*) filter (standing = 'read once') as read_once,
        count(*) filter (not converged) as unconverged,
        coalesce(sum(n_rankings), 0) as rankings,
        max(rhat) as rhat,
        min(ess) as ess
    from {{ standings }}
), (
    select
        count(*) as documents,
        count(*) filter (source = 'known') as known,
        count(*) filter (
            source != 'known' and document_id not in (select id from {{ queue }} where kind = 'document')
        ) as clear_documents
    from {{ ref('marts/document_labels') }}
), (
    select
        count(*) filter (kind = 'case') as queued_cases,
        count(*) filter (kind = 'document') as queued_documents
    from {{ queue }}
), (
    select
        count(*) filter (old_label != new_label) as relabelled,
        count(*) filter (old_label is null) as added,
        count(*) filter (new_label is null) as removed
    from {{ changes }}
), (
    select
        count(*) filter (kind = 'ranking') as rejected_rankings,
        count(*) filter (kind = 'document') as rejected_documents,
        count(*) filter (kind = 'prediction') as rejected_predictions
    from {{ ref('marts/rejects') }}
)
