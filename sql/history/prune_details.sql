-- Forget the details of past rows.
-- Reads: _plausibly.{details}, history/past

delete from _plausibly.{{ details }} as details
using {{ ref('history/past') }} as past
where details.since_run = past.since_run and {{ same(key, 'details', 'past') }}
