-- One row: how the catalogue differs from the published one, and how many fitted cases changed.
-- Reads: _plausibly.catalogue, _plausibly.fits, {cases}, {catalogue}

with before as (select catalogue.label from _plausibly.catalogue where {{ held('catalogue') }})

select
    (select count(*) from before) as before,
    (select list(label order by label) from {{ catalogue }} anti join before using (label)) as added,
    count(*) as refitted
from {{ cases }} as cases
inner join _plausibly.fits on cases.case_id = fits.case_id
where {{ held('fits') }} and cases.changed and cases.n_unlisted != fits.n_unlisted
