-- One row: how the catalogue differs from the published one, and how many fitted cases changed.
-- Reads: _plausibly.catalogue, _plausibly.fits, {cases}, {catalogue}

with before as {{ published('catalogue') }}

select
    (select count(*) from before) as before,
    (select list(label order by label) from {{ catalogue }} anti join before using (label)) as added,
    count(*) as refitted
from {{ cases }} as cases
inner join {{ published('fits') }} as fits using (case_id)
where cases.changed and cases.n_unlisted != fits.n_unlisted
