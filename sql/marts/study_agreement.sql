-- One row per run: how far the readers' first choices agree beyond chance.
-- Reads: _plausibly.fits, intermediate/first_choices
--   alpha: Krippendorff's alpha, nominal. A tie counts in equal parts. NULL if nothing varies.
--   low: Lower end of a 90% interval, for the doubt about other cases. NULL for one case.
--   high: Upper end of that interval.
--   n_cases: Cases with two readers or more.

with counts as (
    select
        case_id,
        label,
        sum(weight * share) as n,
        sum(weight * share * share) as with_self,
        sum(sum(weight * share)) over (partition by case_id) as m
    from {{ ref('intermediate/first_choices') }}
    group by case_id, label
    qualify m > 1.5
),

totals as (select label, sum(n) as total from counts group by label),

-- For a reader of each case: the share of its other readers, and of all readers, who disagree.
cases as (
    select
        case_id,
        max(m) as readers,
        1 - sum(n * n - with_self) / readers / (readers - 1) as observed,
        1 - sum(n * total - with_self) / readers / (sum(max(m)) over () - 1) as expected
    from counts
    inner join totals using (label)
    group by case_id
),

means as (
    select
        sum(readers * observed) / sum(readers) as mean_observed,
        case when sum(readers * expected) > 1e-9 then sum(readers * expected) / sum(readers) end
            as mean_expected,
        avg(readers) as mean_readers
    from cases
)

-- The interval is the delta method's.
select
    1 - max(mean_observed / mean_expected) as alpha,
    1.645 * stddev_samp(
        readers / mean_readers / mean_expected * (
            observed - mean_observed - 2 * mean_observed / mean_expected * (expected - mean_expected)
        )
    ) / sqrt(count(*)) as margin,
    alpha - margin as low,
    case when margin is not null then least(alpha + margin, 1) end as high,
    count(*) as n_cases
from cases, means
having exists (from {{ published('fits') }})
