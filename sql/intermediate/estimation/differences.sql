-- Each segment against the largest others, by equation 70. Clusters that both have make them err alike.
-- Reads: {corrected}, {estimated}, {members}

with compared as (
    select
        *,
        dense_rank() over (partition by study order by n desc, segment) <= 50 as is_rival,
        weight / greatest(n_gold, 1) as residual_weight,
        value_cluster_spread / n / n + residual_cluster_spread * pow(residual_weight, 2) as squares
    from (
        select *, max(estimate) filter (segment = 'all') over (partition by study, item) as overall from {{ estimated }}
    )
    where segment != 'all'
    qualify dense_rank() over (partition by study order by overall desc, item) <= 20
),

-- How far each shared cluster's total is from what its size would give, in units of the estimate.
gaps as (
    select
        study, item, segment, cluster, is_rival,
        (coalesce(value, 0) - clusters.n * mean_value) / compared.n
        + (coalesce(residual, 0) - clusters.n_gold * mean_residual) * residual_weight as gap
    from (
        select study, segment, cluster, count(*) as n, sum(is_gold::integer) as n_gold
        from {{ members }}
        where segment != 'all'
        group by study, segment, cluster
        qualify count(*) over (partition by study, cluster) > 1
    ) as clusters
    inner join compared using (study, segment)
    left join (
        select study, item, segment, cluster, sum(value) as value, sum(residual) as residual
        from {{ corrected }}
        group by all
    ) using (study, item, segment, cluster)
),

correlations as (
    select
        study, item, own.segment, other.segment as rival, count(*) as n_shared,
        sum(own.gap * other.gap) as products,
        sum(own.gap * own.gap) as own_squares,
        sum(other.gap * other.gap) as other_squares
    from gaps as own
    inner join (from gaps where is_rival) as other using (study, item, cluster)
    group by all
)

select
    own.study,
    own.item,
    own.segment,
    other.segment as rival,
    own.estimate - other.estimate as difference,
    sqrt(
        own.sampling_variance + other.sampling_variance + own.gold_noise + other.gold_noise
        -- A correlation that few clusters show is taken in part.
        - 2 * coalesce(
            products / sqrt(greatest(own_squares, own.squares) * greatest(other_squares, other.squares) + 1e-24)
            * n_shared / (n_shared + 3),
            0
        ) * sqrt((own.paired_variance + own.gold_noise) * (other.paired_variance + other.gold_noise))
        + own.bias_doubt + other.bias_doubt
        + pow(list_distance(own.shared_sds, other.shared_sds), 2) * own.shift_inflation
        + 0.25 / own.n / other.n
    ) as sd
from compared as own
inner join (from compared where is_rival) as other
    on own.study = other.study and own.item = other.item and own.segment != other.segment
left join correlations as shared
    on own.study = shared.study and own.item = shared.item and own.segment = shared.segment and other.segment = shared.rival
