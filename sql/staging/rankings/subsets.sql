-- The cases whose rankings list different labels, and may be pairs or samples: all such cases, or a
-- few large ones in another kind of study. A reader who picks from everything often names just one
-- label. One who is shown a few never does.
-- Reads: {cases}

select
    case_id,
    sum(n_single) over () <= 0.05 * sum(n_assumed) over ()
    and sum(n_partial) over () >= greatest(0.2 * sum(n_assumed) over (), 3) as are_all
from {{ cases }}
qualify n_partial > 0 and (
    are_all or (n_assumed >= 20 and n_single <= 0.05 * n_assumed and n_partial >= 0.5 * n_assumed)
)
