-- Each case's fit, with `n_sharing`: how many labels have an equal share of its unlisted numbers.
-- A learned fit outlives new labels in the catalogue, and they join those.
-- Reads: _plausibly.catalogue, _plausibly.fits

select
    *,
    greatest(n_unlisted + coalesce((select count(*) from {{ published('catalogue') }}) - n_labels, 0), 1)
        as n_sharing
from {{ published('fits') }}
