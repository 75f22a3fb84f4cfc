-- The rows of `details` that belong to a history table's rows that hold now.
-- Reads: _plausibly.{details}, history/held

select details.*
from _plausibly.{{ details }} as details
semi join {{ ref('history/held') }} as units
    on details.since_run = units.since_run and {{ same(key, 'details', 'units') }}
