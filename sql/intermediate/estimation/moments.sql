-- One row per item and segment, with the means and spreads of its corrected cells.
-- Reads: {bands}, {corrected}, {members}, {sizes}

with clusters as (
    select study, segment, cluster, count(*) as n, sum(is_gold::integer) as n_gold, sum(is_known::integer) as n_known
    from {{ members }} as members
    group by all
),

totals as (
    select
        study, item, segment, cluster,
        sum(value) as value, sum(value * value) as value_squares,
        sum(residual) as residual, sum(residual * residual) as residual_squares,
        sum(plain) as plain, sum(variance) as variance, sum(shared_sd) as shared_sd
    from {{ corrected }} as corrected
    group by all
),

sums as (
    select
        study, item, segment,
        sum(value) as value, sum(value_squares) as value_squares,
        sum(value * value) as cluster_values, sum(value * n) as value_by_size,
        sum(residual) as residual, sum(residual_squares) as residual_squares,
        sum(residual * residual) as cluster_residuals, sum(residual * n_gold) as residual_by_size,
        sum(value * residual) as products, sum(value * n_gold) as value_by_gold, sum(residual * n) as residual_by_n,
        sum(plain) as plain, sum(variance) as variance, sum(shared_sd) as shared_sd
    from totals
    inner join clusters using (study, segment, cluster)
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
