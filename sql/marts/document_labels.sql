-- One row per document, with its most probable label.
-- Name: reserved
-- Reads: _plausibly.corpora, _plausibly.documents
--   run_id: The latest published run.
--   document_id: The document.
--   label: Its known label, or else its most probable one.
--   probability: Chance that the label is right. 1 for a known label.
--   runner_up: The next most probable label. NULL if no other has a chance.
--   source: What it rests on: known, readers (of its case, with its words) or model (words alone).

select
    {{ run_id() }} as run_id,
    documents.document_id,
    documents.label,
    documents.probability,
    documents.runner_up,
    documents.source
from _plausibly.corpora
inner join _plausibly.documents on corpora.since_run = documents.since_run
where {{ held('corpora') }}
