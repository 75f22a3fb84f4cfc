-- One row per case to send back: where this many more readings would correct the most labels.
-- Parameters: budget
-- Reads: _plausibly.fits, _plausibly.gold
--   case_id: The case. One with gold is never sent back.
--   readings: How many more it should get. They sum to the budget, unless fewer would settle all.
--   gain: The chance that they make its label right, less the chance that they make it wrong.

-- The method is equation 37 of docs/method.md.
with cases as (
    select
        fits.case_id,
        fits.n_rankings,
        least(greatest(fits.certainty, 1e-9), 1 - 1e-9) as leader,
        greatest(fits.runner_up_certainty, (1 - fits.certainty) / 4, 1e-9) as rival,
        least(greatest(avg(fits.plausibility) over (), 0.6), 0.9) as accuracy
    from {{ published('fits') }} as fits
    anti join {{ published('gold') }} using (case_id)
),

steps as (
    select unnest(range(1, 1 + least(6 + 3 * ceil(wanted / count(*)), 1000)::bigint)) as k
    from cases, (
        select case
            when budget >= 0 and budget = floor(budget) then budget
            else error('The budget is a number of readings: a whole number from 0.')
        end as wanted
    )
    group by wanted
),

gains as (
    select
        case_id,
        k,
        -- Readers of one case err together, so each adds less than the one before.
        sqrt(
            2 * (2 * accuracy - 1) * ln(accuracy / (1 - accuracy))
            * ((n_rankings + k) / (0.9 + 0.1 * (n_rankings + k)) - n_rankings / (0.9 + 0.1 * n_rankings))
        ) + 1e-9 as spread,
        ln(leader / least(rival, leader)) / spread as lead,
        least(rival, leader) * {{ normal_cdf('spread / 2 - lead') }}
        - leader * {{ normal_cdf('-spread / 2 - lead') }} as gain
    from cases, steps
),

-- The first readings of a case may pay only together, so they share their gain.
rates as (
    select
        case_id,
        k,
        gain,
        case
            when k <= arg_max(k, gain / k) over (partition by case_id)
                then max(gain / k) over (partition by case_id)
            else gain - lag(gain) over (partition by case_id order by k)
        end as rate
    from gains
),

chosen as (
    from (select *, min(rate) over (partition by case_id order by k) as worth from rates)
    where worth > 0
    qualify row_number() over (order by worth desc, md5(case_id), k) <= budget
)

select case_id, max(k) as readings, greatest(arg_max(gain, k), 0) as gain
from chosen
group by case_id
