-- One row, with what the last run found. It is all NULL unless that run checked these very predictions.
-- Reads: _plausibly.checked_predictions

select any_value(columns(*)) from {{ published('checked_predictions') }} where fingerprint = $fingerprint
