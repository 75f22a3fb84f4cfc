-- One row, with all that a case's cleaning depends on beside its own rows.
-- Reads: {catalogue}

select concat_ws(':', $code, version(), $fingerprint, $learn, $omitted, count(*)) as basis
from {{ catalogue }}
