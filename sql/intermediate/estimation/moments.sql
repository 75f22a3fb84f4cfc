-- One row per item and segment, with the means and spreads of its corrected cells.
-- Reads: {bands}, {corrected}, {sizes}

-- A cluster of one is its own total, so all of those share a row here, which spares a row for each cell.
with totals as (
    select
        study, item, segment, case when cluster_size > 1 then cluster end as shared_cluster,
        sum(value) as value, sum(value * value) as value_squares,
        sum(residual) as residual, sum(residual * residual) as residual_squares, sum(value * residual) as products,
        sum(value * cluster_size) as value_by_size, sum(value * cluster_gold) as value_by_gold,
        sum(residual * cluster_gold) as residual_by_size, sum(residual * cluster_size) as residual_by_n,
        sum(plain) as plain, sum(variance) as variance, sum(shared_sd) as shared_sd
    from {{ corrected }} as corrected
    group by all
),

sums as (
    select
        study, item, segment,
        sum(case when shared_cluster is null then value_squares else value * value end) as cluster_values,
        sum(case when shared_cluster is null then residual_squares else residual * residual end) as cluster_residuals,
        sum(case when shared_cluster is null then products else value * residual end) as products,
        sum(value) as value, sum(value_squares) as value_squares,
        sum(residual) as residual, sum(residual_squares) as residual_squares,
        sum(value_by_size) as value_by_size, sum(value_by_gold) as value_by_gold,
        sum(residual_by_size) as residual_by_size, sum(residual_by_n) as residual_by_n,
        sum(plain) as plain, sum(variance) as variance, sum(shared_sd) as shared_sd
    from totals
    group by all
),

-- Each segment's share of its cases in each band, and of its gold.
mixtures as (
    select
        study, item, segment, band, variance, shift_variance, lowest_shift,
        case when band = 0 then 1 - (n_known + sum(coalesce(n_in, 0) * (band > 0)::integer) over of_segment) / n else coalesce(n_in, 0) / n end
            as share,
        case when band = 0 then n_gold - sum(coalesce(gold_in, 0) * (band > 0)::integer) over of_segment else coalesce(gold_in, 0) end
        / greatest(n_gold, 1) as gold_share
    from (from {{ bands }} as bands where band >= 0)
    inner join {{ sizes }} as sizes using (study)
    left join (
        select study, item, segment, band, count(*) as n_in, sum(is_gold::integer) as gold_in from {{ corrected }} as corrected group by all
    ) using (study, item, segment, band)
    window of_segment as (partition by study, item, segment)
)

select
    study, item, segment, n, n_gold, n_known, n_squares, gold_squares,
    segment = 'all' as is_all,
    coalesce(value, 0) / n as mean_value,
    coalesce(residual, 0) / greatest(n_gold, 1) as mean_residual,
    {{ squares_about('mean_value', 'value_squares', 'value', 'n') }} as value_spread,
    {{ squares_about('mean_value', 'cluster_values', 'value_by_size', 'n_squares') }} as value_cluster_spread,
    {{ squares_about('mean_residual', 'residual_squares', 'residual', 'n_gold') }} as residual_spread,
    {{ squares_about('mean_residual', 'cluster_residuals', 'residual_by_size', 'gold_squares') }} as residual_cluster_spread,
    coalesce(products - mean_residual * value_by_gold - mean_value * residual_by_n, 0)
    + mean_value * mean_residual * size_products as cluster_products,
    coalesce(plain, 0) / n as plain,
    coalesce(variance, 0) / n as mean_variance,
    coalesce(shared_sd, 0) / n as shared_sd,
    mixed.* exclude (study, item, segment)
from (
    select
        study, item, segment,
        any_value(lowest_shift) as lowest_shift,
        sum(gold_share * variance) as gold_variance,
        sum(share * variance) as error_variance,
        least(sum(share * sqrt(variance)) / greatest(sum(gold_share * sqrt(variance)), 1e-9), 1) as reach,
        sum(gold_share * gold_share * shift_variance) as gold_shift_variance,
        list(share * sqrt(shift_variance) order by band) as shift_sds
    from mixtures
    group by all
) as mixed
inner join {{ sizes }} using (study, segment)
left join sums using (study, item, segment)
