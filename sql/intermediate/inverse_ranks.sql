-- Each label of each ranking, with its inverse rank: in a reader's g-th place it scores weight / g.
-- Reads: _plausibly.rankings

select rankings.*, rankings.weight / rankings.place as score
from _plausibly.rankings
where {{ held('rankings') }}
