-- The cells, each with its error if it is gold. One whose truth is merely known goes in band -1.
-- Reads: intermediate/estimation/cells, {members}

with cells as (
    select
        *,
        (avg(predicted) over of_band + 1e-6) / (1 - avg(predicted) over of_band + 1e-6) as odds
    from {{ ref('intermediate/estimation/cells') }}
    inner join (select study, id, is_gold, is_known from {{ members }} where segment = 'all') using (study, id)
    window of_band as (partition by study, item, band)
)

select
    * exclude (odds) replace (
        case
            when is_known then -1
            -- Where many cases have one prediction, an edge may part them from their gold. So like bands merge.
            when is_share and odds < 2.5 * max(odds) over band_below then band - 1
            else band
        end as band
    ),
    case when is_gold then truth - predicted else 0 end as error
from cells
window band_below as (partition by study, item order by band range between 1 preceding and 1 preceding)
