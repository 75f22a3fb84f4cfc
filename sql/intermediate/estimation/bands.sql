-- Each item's bands, with the mean error that gold shows there. Cells that are 0 have no row, so band 0
-- holds what the others leave. Band -1 is for the cells whose truth is merely known. The cells that
-- come with a band count in its `merged_band`, which has the `merged_shift`.
-- Reads: {errors}, {sizes}

with unmerged as (
    select
        study, item, band, is_known, any_value(is_share) as is_share,
        count(*) as n, sum(is_gold::integer) as n_gold, sum(predicted) as predicted,
        sum(error) as total, sum(error * error) as squares
    from {{ errors }}
    group by study, item, band, is_known
),

-- Where many cases have one prediction, an edge may part them from their gold. So like bands merge.
merged as (
    select
        *,
        case
            when is_known then -1
            when is_share and odds < 2.5 * max(odds) over band_below then band - 1
            else band
        end as merged_band
    from (
        select *, sum(predicted) over of_band / sum(n) over of_band as mean, (mean + 1e-6) / (1 - mean + 1e-6) as odds
        from unmerged
        window of_band as (partition by study, item, band)
    )
    window band_below as (partition by study, item order by band range between 1 preceding and 1 preceding)
),

items as (
    select
        study, item, any_value(is_share) as is_share, sum(n_gold) as n_judged,
        greatest(sum(squares) - pow(sum(total), 2) / greatest(n_judged, 1), 0) / greatest(n_judged - 1, 1)
        + 1 / 32 / greatest(n_judged, 1) as usual_variance,
        coalesce(sum(n) filter (merged_band != 0), 0) as n_outside,
        coalesce(sum(n_gold) filter (merged_band != 0), 0) as gold_outside,
        list({
            'band': merged_band, 'from_above': not is_known and merged_band < band,
            'n': n, 'n_gold': n_gold, 'predicted': predicted, 'total': total, 'squares': squares
        }) as tallies
    from merged
    group by study, item
),

-- Every band of each item, with its tallies if it has any.
tallies as (
    select
        study, item, band, any_value(is_share) as is_share, any_value(usual_variance) as usual_variance,
        any_value(n_outside) as n_outside, any_value(gold_outside) as gold_outside,
        bool_or(tally.from_above and tally.band = band - 1) as joins_below,
        {% for name in ['n', 'n_gold', 'predicted', 'total', 'squares'] %}
        coalesce(sum(tally.{{ name }}) filter (tally.band = band), 0) as own_{{ name }},
        {% endfor %}
    from (select *, unnest(range(-1, 7)) as band from (select * exclude (tallies), unnest(tallies) as tally from items))
    group by study, item, band
),

counted as (
    select
        study, item, band, is_share, usual_variance, joins_below, own_total as total, own_squares as squares,
        case when band = 0 then sizes.n_gold - gold_outside else own_n_gold end as n_in_gold,
        least(own_predicted / greatest(case when band = 0 then sizes.n - n_outside else own_n end, 1), 1) as rate
    from tallies
    inner join (from {{ sizes }} where segment = 'all') as sizes using (study)
)

-- Equation 65. A band's errors are shrunk toward none, as by one gold case that was predicted rightly.
select
    study,
    item,
    band,
    total / (n_in_gold + 1) * (band >= 0)::integer as shift,
    band - joins_below::integer as merged_band,
    case
        when joins_below then lag(total / (n_in_gold + 1)) over (partition by study, item order by band) else shift
    end as merged_shift,
    max(total / (n_in_gold + 1)) filter (band = 0) over (partition by study, item) as lowest_shift,
    case when band < 0 then 0 else (
        squares - shift * shift * (n_in_gold + 1) + case
            when is_share then rate * (1 - rate) + 0.5 * n_in_gold / (n_in_gold + 10)
            else 2 * usual_variance
        end
    ) / (n_in_gold + case when is_share then 1 else greatest(2 - n_in_gold, 1) end) end as variance,
    variance / case when is_share then n_in_gold + 1 else greatest(n_in_gold, 1) end as shift_variance
from counted
