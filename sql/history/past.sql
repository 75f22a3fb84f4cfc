-- A history table's rows that held only before the run $first_kept. If that is NULL, all its rows.
-- Reads: _plausibly.{table}

select rowid as row_id, *
from _plausibly.{{ table }}
where analysis = $analysis and ($first_kept::integer is null or until_run <= $first_kept)
