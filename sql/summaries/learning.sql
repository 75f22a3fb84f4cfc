-- One row, with what learning across cases has found.
-- Reads: _plausibly.fits, intermediate/fitted_labels
-- Reads: intermediate/readers_of_rankings

with votes as (
    select max(labels.irn) as most, max(labels.irn) filter (labels.label = fits.label) as own
    from {{ ref('intermediate/fitted_labels') }} as labels
    inner join {{ published('fits') }} as fits using (case_id)
    where labels.irn is not null
    group by case_id
)

select
    count(*) as readers,
    count(flag) as flagged,
    (select count(*) from votes where own is null or own <= most - 1e-9) as overturned
from {{ ref('intermediate/readers_of_rankings') }}
