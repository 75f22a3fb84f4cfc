-- One row, with what learning across cases has found.
-- Reads: _plausibly.fits, intermediate/fitted_labels
-- Reads: intermediate/readers_of_rankings

with votes as (
    select case_id, label
    from {{ ref('intermediate/fitted_labels') }}
    qualify irn > max(irn) over (partition by case_id) - 1e-9
)

select
    count(*) as readers,
    count(flag) as flagged,
    (
        select count(*)
        from {{ published('fits') }}
        semi join votes using (case_id)
        anti join votes as winners using (case_id, label)
    ) as overturned
from {{ ref('intermediate/readers_of_rankings') }}
