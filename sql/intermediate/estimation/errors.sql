-- The cells, each with its error if it is gold.
-- Reads: intermediate/estimation/cells, {members}

select *, case when is_gold then truth - predicted else 0 end as error
from {{ ref('intermediate/estimation/cells') }}
inner join (select study, id, is_gold, is_known from {{ members }} where segment = 'all') using (study, id)
