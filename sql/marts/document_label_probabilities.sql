-- One row per document and likely label: its top two, and up to 18 more with a chance from 0.001.
-- Name: reserved
-- Reads: _plausibly.corpora, _plausibly.document_classes
--   run_id: The latest published run.
--   document_id: The document.
--   label: The label.
--   probability: Chance that it is the document's label.

select
    {{ run_id() }} as run_id,
    chances.document_id,
    chances.label,
    chances.probability
from _plausibly.corpora
inner join _plausibly.document_classes as chances on corpora.since_run = chances.since_run
where {{ held('corpora') }}
