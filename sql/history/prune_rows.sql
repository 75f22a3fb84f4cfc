-- Forget past rows.
-- Reads: _plausibly.{table}, history/past

delete from _plausibly.{{ table }} where rowid in (select row_id from {{ ref('history/past') }})
