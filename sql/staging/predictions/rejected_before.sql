-- The published rejects of the predictions.
-- Reads: _plausibly.rejects

select id as case_id, reader_id as model, reason as fault from {{ published('rejects') }} where kind = 'prediction'
