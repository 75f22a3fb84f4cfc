-- One row per thing that the latest run left out.
-- Reads: _plausibly.rejects
--   kind (key): What was left out: a ranking, gold, a document, a prediction, a match or a rating.
--   id (key): The document or the match, or else the case.
--   reader_id (key): A ranking's, match's or rating's reader, NULL if anonymous, or a prediction's model.
--   reason: Why it could not be used.
--   round (key): Its round, if it has one.

from {{ published('rejects') }}
