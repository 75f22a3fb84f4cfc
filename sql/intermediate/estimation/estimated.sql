-- One row per item and segment, with its estimate and the parts of its variance.
-- Reads: _plausibly.learned_labels, _plausibly.learnings, {moments}

-- Equation 66, with what is pooled over the segments. `all` is a pool of its own.
with pooled as (
    select
        *,
        max(n_gold) over of_item > 0 as has_gold,
        (value_spread + 5 * max(value_spread / greatest(n - 1, 1)) filter (is_all) over of_item) / (n + 4)
            as value_variance,
        1 + (n_squares / n - 1) * {{ correlation('value_spread', 'value_cluster_spread', 'n', 'n_squares') }} as value_inflation,
        1 + greatest(gold_squares / greatest(n_gold, 1) - 1, 0)
        * {{ correlation('residual_spread', 'residual_cluster_spread', 'n_gold', 'gold_squares') }} as residual_inflation,
        greatest(gold_variance, (residual_spread + 10 * gold_variance) / (n_gold + 9)) * residual_inflation / nullif(n_gold, 0) as noise,
        (mean_residual - lowest_shift) * (n_gold > 0)::integer as own_error
    from {{ moments }} as moments
    window of_item as (partition by study, item), pool as (partition by study, item, is_all)
),

-- Equation 67: how far the readers' errors differ among segments, and so how much a segment's gold counts.
shrunk as (
    select
        *,
        count(noise) over pool as n_judged,
        sum(error_variance / noise) over pool as precision,
        case
            when is_all then 0
            when n_judged < 2 then error_variance / 4
            else greatest(
                (greatest(sum(own_error * own_error / noise) over pool - n_judged + 1, 0) + sqrt(2 * (n_judged - 1)))
                / greatest(precision - sum(pow(error_variance / noise, 2)) over pool / precision, 1e-9) * error_variance,
                (own_error * own_error - noise) / 2
            )
        end as bias_variance,
        n_gold / n + (1 - n_gold / n) * coalesce(bias_variance / (bias_variance + noise), 0) * reach as weight,
        max(residual_inflation) filter (is_all) over (partition by study, item) as shift_inflation
    from pooled
    window pool as (partition by study, item, is_all)
)

-- Equations 68 and 69, as shares of the scale.
select
    study, item, segment, n, n_gold, has_gold, value_cluster_spread, residual_cluster_spread, mean_value, mean_residual, weight,
    least(greatest(mean_value + lowest_shift * (1 - n_known / n) + weight * own_error, 0), 1) as corrected,
    corrected / case
        when study like 'ratings:%' then 1 else greatest(sum(corrected) over (partition by study, segment), 1e-9)
    end as estimate,
    (value_variance + case when has_gold then 0 else mean_variance end) * value_inflation / n as sampling_variance,
    value_variance * value_inflation / n as paired_variance,
    weight * weight * coalesce(noise, 0) as gold_noise,
    case
        when has_gold then pow(1 - weight, 2) * bias_variance
        else pow((mean_value - plain) / 2, 2) + shared_sd * shared_sd
    end as bias_doubt,
    case when has_gold then shift_sds else [coalesce(rate_sd, 0)] end as shared_sds,
    shift_inflation,
    greatest(
        sampling_variance + gold_noise + bias_doubt
        -- A hard prompt may lower both the predictions and their errors.
        + 2 * greatest(cluster_products, 0) / n / greatest(n_gold, 1) * case when is_all then 1 else weight end
        + (list_dot_product(shared_sds, shared_sds) - weight * weight * gold_shift_variance) * shift_inflation,
        sampling_variance + 0.25 / n / n
    ) as variance
from shrunk
left join (
    select 'rankings' as study, label as item, (high - low)::double / 3.29 as rate_sd
    from {{ published('learnings', 'learned_labels') }}
) using (study, item)
