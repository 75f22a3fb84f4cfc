-- One row per class, judged on the known labels while they were hidden.
-- Name: reserved
-- Reads: _plausibly.classes, _plausibly.corpora, _plausibly.documents
--   run_id: The latest published run.
--   label: The class.
--   n_known: Documents known to have this label.
--   n_documents: Documents with this label, the known ones included.
--   precision: Share of hidden documents put in this class that belong there. NULL if none were.
--   recall: Share of its known documents that were put here while hidden. NULL if none were hidden.

with classes as (
    select classes.since_run, classes.label
    from _plausibly.corpora
    inner join _plausibly.classes on corpora.since_run = classes.since_run
    where {{ held('corpora') }}
),

labelled as (
    select
        documents.since_run,
        documents.label,
        count(*) filter (documents.source = 'known') as n_known,
        count(*) as n_documents,
        avg((documents.hidden_guess = documents.label)::integer) as recall
    from _plausibly.documents
    group by documents.since_run, documents.label
),

guessed as (
    select
        documents.since_run,
        documents.hidden_guess as label,
        avg((documents.hidden_guess = documents.label)::integer) as "precision"
    from _plausibly.documents
    group by documents.since_run, documents.hidden_guess
)

select
    {{ run_id() }} as run_id,
    classes.label,
    coalesce(labelled.n_known, 0) as n_known,
    coalesce(labelled.n_documents, 0) as n_documents,
    guessed."precision",
    labelled.recall
from classes
left join labelled on classes.since_run = labelled.since_run and classes.label = labelled.label
left join guessed on classes.since_run = guessed.since_run and classes.label = guessed.label
