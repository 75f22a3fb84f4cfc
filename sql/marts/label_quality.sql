-- One row per class, judged on the known labels while they were hidden.
-- Reads: _plausibly.classes, _plausibly.corpora, intermediate/documents
--   label (key): The class.
--   n_known: Documents known to have this label.
--   n_documents: Documents with this label, the known ones included.
--   precision: Share of hidden documents put in this class that belong there. NULL if none were.
--   recall: Share of its known documents that were put here while hidden. NULL if none were hidden.

with documents as {{ ref('intermediate/documents') }},

classes as (
    select label from {{ published('corpora', 'classes') }}
    union
    select label from documents  -- a known label may be newer than the classifier
),

labelled as (
    select
        label,
        count(*) filter (source = 'known') as n_known,
        count(*) as n_documents,
        avg((hidden_guess = label)::integer) as recall
    from documents
    group by label
),

guessed as (
    select hidden_guess, avg((hidden_guess = label)::integer) as "precision"
    from documents
    group by hidden_guess
)

select
    * replace (
        coalesce(n_known, 0) as n_known,
        coalesce(n_documents, 0) as n_documents,
        -- With one class, no guess could have been wrong.
        case when count(*) over () > 1 then "precision" end as "precision",
        case when count(*) over () > 1 then recall end as recall
    )
from classes
left join labelled using (label)
left join guessed on label = hidden_guess
