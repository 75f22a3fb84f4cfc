-- One row, with the counts of the summary.
-- Reads: _plausibly.fits, _plausibly.rankings, marts/document_labels, marts/rejects, {all_changes}
-- Reads: {all_queue}, {standings}

from (
    select
        count(*) as cases,
        count(*) filter (standing = 'clear') as clear_cases,
        count(*) filter (standing = 'in doubt') as in_doubt,
        count(*) filter (standing = 'read once') as read_once,
        count(*) filter (tied) as tied,
        count(*) filter (not converged) as unconverged
    from {{ standings }}
), (
    select
        count(*) as documents,
        count(*) filter (source = 'known' and queue.id is null) as known,
        count(*) filter (source != 'known' and queue.id is null) as clear_documents,
        count(*) filter (source != 'known') as inferred,
        count(queue.id) as queued_documents
    from {{ mart('document_labels') }}
    left join {{ all_queue }} as queue on queue.kind = 'document' and document_id = queue.id
), (
    select count(*) filter (kind = 'case') as queued_cases from {{ all_queue }}
), (
    select
        count(*) filter (change = 'changed') as relabelled,
        count(*) filter (change = 'new') as added,
        count(*) filter (change = 'removed') as removed
    from {{ all_changes }}
), (
    select histogram(kind) as rejected from {{ mart('rejects') }}
), (
    select list(distinct omitted order by omitted) as omitted from _plausibly.rankings where {{ held('rankings') }}
), (
    select exists (from _plausibly.fits where {{ held('fits') }} and n_labels is not null) as is_learned
)
