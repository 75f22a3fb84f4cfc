-- The rows of a history table that hold now.
-- Reads: _plausibly.{table}

select * exclude (analysis, until_run) from _plausibly.{{ table }} where {{ held(table) }}
