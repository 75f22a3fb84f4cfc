-- The cells, each with its error if it is gold. One whose truth is merely known goes in band -1.
-- Reads: intermediate/estimation/cells, {members}

select
    cells.* replace (case when is_known then -1 else band end as band),
    is_gold,
    case when is_gold then truth - predicted else 0 end as error
from {{ ref('intermediate/estimation/cells') }} as cells
inner join (from {{ members }} as members where segment = 'all') using (study, id)
