-- One row per thing that the latest run left out.
--   run_id: The latest published run.
--   kind: What was left out: a ranking or a document.
--   id: The ranking's case, or the document.
--   reader_id: Its reader. NULL if anonymous.
--   reason: Why it could not be used.
--   round: Its round, if it has one.

select
    ${run} as run_id,
    rejects.kind,
    rejects.id,
    rejects.reader_id,
    rejects.reason,
    rejects.round
from _plausibly.rejects
where ${held rejects}
