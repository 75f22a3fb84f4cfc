-- One row: what predicts a label's height within a ranking, and whether the leaders depend on
-- --omitted. `standing` is the height's correlation with the label's height in other rankings, and
-- `frequency` its covariance with the logarithm of how often the case lists the label.
-- Reads: {places}, {subsets}

with heights as (
    select
        case_id, reader_id, round, label, place, weight::double as weight,
        count(*) over ranking as n_listed,
        -- From a half down to minus a half. Tied labels share their places.
        (n_listed + 2 - 2 * rank() over (ranking order by place) - count(*) over tie)
        / (2 * greatest(n_listed - 1, 1)) as height
    from {{ places }}
    semi join {{ subsets }} using (case_id)
    where fault is null and is_assumed
    window
        ranking as (partition by case_id, reader_id, round),
        tie as (partition by case_id, reader_id, round, place)
),

predictors as (
    select
        *,
        ln(sum(weight) over in_case) as frequency,
        (
            sum(weight * height) over in_case - height
            + (sum(weight * height) over in_study - height) / sum(weight) over in_study
        ) / sum(weight) over in_case as standing
    from heights
    window in_case as (partition by case_id, label), in_study as (partition by label)
),

rankings as (
    select
        any_value(weight) as weight,
        count(*) - 1 as freedom,
        count(*) * var_pop(height) as heights,
        count(*) * var_pop(standing) as standings,
        count(*) * var_pop(frequency) as frequencies,
        count(*) * covar_pop(height, standing) as by_standing,
        count(*) * covar_pop(height, frequency) as by_frequency
    from predictors
    group by case_id, reader_id, round
),

-- Each standard error is that of rankings shuffled.
sums as (
    select
        count(*) as n_rankings,
        max(freedom) = 1 as are_pairs,
        greatest(sqrt(sum(weight * heights) * sum(weight * standings)), 1e-9) as for_standing,
        greatest(sqrt(sum(weight * heights) * sum(weight * freedom)), 1e-9) as for_frequency,
        sqrt(sum(weight * frequencies) / greatest(sum(weight * freedom), 1)) as frequency_sd,
        sum(weight * by_standing) / for_standing as standing,
        sum(weight * by_frequency) / for_frequency as frequency,
        sqrt(sum(weight * heights * standings / greatest(freedom, 1))) / for_standing as standing_se,
        sqrt(sum(weight * heights * frequencies / greatest(freedom, 1))) / for_frequency as frequency_se
    from rankings
),

labels as (
    select
        case_id, label,
        sum(weight) as n,
        sum(weight * (place = 1)::integer) as n_firsts,
        sum(weight * height) / n as mean_height
    from heights
    group by case_id, label
),

leaders as (
    select
        case_id,
        sum(n) as n_rows,
        first(labels order by n_firsts desc, mean_height desc, label) as below,
        first(labels order by mean_height * n / (n + 2) desc, label) as unseen
    from labels
    group by case_id
),

-- How much higher the leader under `unseen` stands than that under `below`, in standard errors.
gaps as (
    select *, (unseen.mean_height - below.mean_height) / (0.5 * sqrt(1 / unseen.n + 1 / below.n)) as gap
    from leaders
)

select sums.*, differences.*, (select bool_and(are_all) from {{ subsets }}) as are_all
from sums, (
    select
        max(gap) > 3 or sum(n_rows * (gap > 1)::integer) >= sum(n_rows) / 3 as leaders_differ,
        first([case_id, below.label, unseen.label] order by gap desc, case_id) as example
    from gaps
) as differences
