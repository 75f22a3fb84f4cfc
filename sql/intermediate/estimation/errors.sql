-- The cells, each with its error if it is gold. One whose truth is merely known goes in band -1.
-- Reads: intermediate/estimation/cells, {members}

with cells as (
    from {{ ref('intermediate/estimation/cells') }}
    inner join (select study, id, is_gold, is_known from {{ members }} where segment = 'all') using (study, id)
),

-- Where many cases have one prediction, an edge may part them from their gold. So like bands merge.
merged as (
    select
        study, item, band,
        band - coalesce(is_share and odds < 2.5 * lag(odds) over of_item and lag(band) over of_item = band - 1, false)::integer
            as merged_band
    from (
        select study, item, band, is_share, (avg(predicted) + 1e-6) / (1 - avg(predicted) + 1e-6) as odds
        from cells
        group by study, item, band, is_share
    )
    window of_item as (partition by study, item order by band)
)

select
    * exclude (merged_band) replace (case when is_known then -1 else merged_band end as band),
    case when is_gold then truth - predicted else 0 end as error
from cells
inner join merged using (study, item, band)
