-- Each item's bands, with the mean error that gold shows there. Cells that are 0 have no row, so band 0
-- holds what the others leave.
-- Reads: {errors}, {sizes}

with items as (
    select
        study, item, any_value(is_share) as is_share, sum(n_gold) as n_judged,
        greatest(sum(squares) - pow(sum(total), 2) / greatest(n_judged, 1), 0) / greatest(n_judged - 1, 1)
        + 1 / 32 / greatest(n_judged, 1) as usual_variance,
        coalesce(sum(n) filter (band != 0), 0) as n_outside,
        coalesce(sum(n_gold) filter (band != 0), 0) as gold_outside,
        list({'band': band, 'n': n, 'n_gold': n_gold, 'predicted': predicted, 'total': total, 'squares': squares}) as tallies
    from (
        select
            study, item, band, any_value(is_share) as is_share,
            count(*) as n, sum(is_gold::integer) as n_gold, sum(predicted) as predicted,
            sum(error) as total, sum(error * error) as squares
        from {{ errors }}
        group by study, item, band
    )
    group by study, item
),

-- Every band of each item, with its tally if it has one.
tallies as (
    select
        study, item, band, any_value(is_share) as is_share, any_value(usual_variance) as usual_variance,
        any_value(n_outside) as n_outside, any_value(gold_outside) as gold_outside,
        any_value(tally) filter (tally.band = band) as own
    from (select *, unnest(range(-1, 7)) as band from (select * exclude (tallies), unnest(tallies) as tally from items))
    group by study, item, band
),

counted as (
    select
        study, item, band, is_share, usual_variance,
        coalesce(own.total, 0) as total,
        coalesce(own.squares, 0) as squares,
        case when band = 0 then sizes.n_gold - gold_outside else coalesce(own.n_gold, 0) end as n_in_gold,
        least(coalesce(own.predicted, 0) / greatest(case when band = 0 then sizes.n - n_outside else own.n end, 1), 1) as rate
    from tallies
    inner join (from {{ sizes }} where segment = 'all') as sizes using (study)
)

-- Equation 65. A band's errors are shrunk toward none, as by one gold case that was predicted rightly.
select
    study,
    item,
    band,
    total / (n_in_gold + 1) * (band >= 0)::integer as shift,
    max(total / (n_in_gold + 1)) filter (band = 0) over (partition by study, item) as lowest_shift,
    case when band < 0 then 0 else (
        squares - shift * shift * (n_in_gold + 1) + case
            when is_share then rate * (1 - rate) + 0.5 * n_in_gold / (n_in_gold + 10)
            else 2 * usual_variance
        end
    ) / (n_in_gold + case when is_share then 1 else greatest(2 - n_in_gold, 1) end) end as variance,
    variance / case when is_share then n_in_gold + 1 else greatest(n_in_gold, 1) end as shift_variance
from counted
