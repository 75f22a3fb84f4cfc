-- For each k, and each place and size of a tie: the chance that a label of that tie is among the
-- best k, if ties are broken at random.
-- Reads: _plausibly.predictions

select
    ties.n_above,
    ties.n_tied,
    depths.k,
    least(greatest(depths.k - ties.n_above, 0) / ties.n_tied, 1) as share
from (select distinct n_above, n_tied from {{ published('predictions') }} where n_above < 5) as ties
cross join (values (1), (2), (3), (5)) as depths (k)
