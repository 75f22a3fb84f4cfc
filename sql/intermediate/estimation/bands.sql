-- Each item's bands, with the mean error that gold shows there. Cells that are 0 have no row, so band 0
-- holds what the others leave.
-- Reads: {errors}, {sizes}

with items as (
    select
        study,
        item,
        any_value(is_share) as is_share,
        coalesce(var_samp(error) filter (is_gold), 0) + 1 / 32 / greatest(sum(is_gold::integer), 1) as usual_variance
    from {{ errors }} as errors
    group by all
),

tallies as (
    select
        study, item, band,
        count(*) as n, sum(is_gold::integer) as n_gold, sum(predicted) as predicted,
        sum(error) as total, sum(error * error) as squares
    from {{ errors }} as errors
    group by all
)

-- Equation 65. A band's errors are shrunk toward none, as by one gold case that was predicted rightly.
select
    study,
    item,
    band,
    coalesce(total, 0) / (n_in_gold + 1) * (band >= 0)::integer as shift,
    case when band < 0 then 0 else (
        coalesce(squares, 0) - shift * shift * (n_in_gold + 1) + case
            when is_share then rate * (1 - rate) + 0.5 * n_in_gold / (n_in_gold + 10)
            else 2 * usual_variance
        end
    ) / (n_in_gold + case when is_share then 1 else greatest(2 - n_in_gold, 1) end) end as variance,
    variance / case when is_share then n_in_gold + 1 else greatest(n_in_gold, 1) end as shift_variance
from (
    select
        study, item, band, is_share, usual_variance, total, squares,
        case when band = 0 then sizes.n_gold - sum(coalesce(tallies.n_gold, 0) * (band != 0)::integer) over of_item else coalesce(tallies.n_gold, 0) end
            as n_in_gold,
        least(coalesce(predicted, 0) / greatest(
            case when band = 0 then sizes.n - sum(coalesce(tallies.n, 0) * (band != 0)::integer) over of_item else tallies.n end, 1
        ), 1) as rate
    from items
    cross join (select unnest(range(-1, 7)) as band)
    inner join (from {{ sizes }} as sizes where segment = 'all') as sizes using (study)
    left join tallies using (study, item, band)
    window of_item as (partition by study, item)
)
