-- Each estimate with its interval. An end is the normal one, or if that is nearer Wilson's, which
-- allows for the skew of a rare label, with as many independent cases as would give the variance.
-- Reads: {estimated}

select
    *,
    greatest(estimate * (1 - estimate), sqrt(variance)) / variance as worth,
    greatest(least(estimate - 1.645 * sqrt(variance), {{ wilson('estimate', 'worth', '-') }}), 0) as low,
    least(greatest(estimate + 1.645 * sqrt(variance), {{ wilson('estimate', 'worth', '+') }}), 1) as high
from {{ estimated }}
