-- Counts in twenty bands of certainty.
-- Reads: marts/document_labels, {standings}

select kind, standing, least(floor(certainty * 20), 19)::integer as band, count(*) as n
from (
    select 'cases' as kind, standing, certainty from {{ standings }}
    union all
    select 'documents', if(probability < {{ clear }}, 'in doubt', 'clear'), probability
    from {{ ref('marts/document_labels') }}
    where source != 'known'
)
group by all
order by all
