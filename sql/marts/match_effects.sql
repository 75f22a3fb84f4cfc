-- One row per effect: how far it favours label_a.
-- Reads: _plausibly.coefficients, _plausibly.tournaments
--   effect (key): Its column's name, without effect_.
--   coefficient: What one unit of it adds to the log odds. NULL if it can't be told from the strengths or other effects.
--   low: Lower end of a 90% interval for the coefficient.
--   high: Upper end of that interval.

from {{ published('tournaments', 'coefficients') }}
