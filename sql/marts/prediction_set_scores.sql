-- One row: how well prediction_sets does on the cases that are held out.
-- Parameters: model, coverage, target := 'plausibility', holdout := 0.5
-- Reads: _plausibly.catalogue, intermediate/conformal
--   threshold: The lowest score that a label in a set has.
--   coverage: Mean share of the target that a held-out case's set holds.
--   mean_size: Mean number of labels in those sets.
--   n_cases: Cases held out.

with held_out as (
    select
        max(threshold) as threshold,
        count(*) filter (not calibrated_on and label is null) as n_cases,
        coalesce(sum(weight) filter (not calibrated_on), 0) as weight,
        count(label) filter (not calibrated_on) as n_labels
    from {{ ref('intermediate/conformal') }}
)

select
    threshold,
    case when isfinite(threshold) then weight else n_cases end / nullif(n_cases, 0) as coverage,
    case
        when isfinite(threshold) then n_labels
        else n_cases * (select count(*) from {{ published('catalogue') }})
    end / nullif(n_cases, 0) as mean_size,
    n_cases
from held_out
