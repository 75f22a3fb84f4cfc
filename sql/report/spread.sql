-- Counts in twenty bands of certainty. One reader's word has none.
-- Reads: {all_documents}, {standings}

select kind, standing, least(floor(certainty * 20), 19)::integer as band, count(*) as n
from (
    select 'cases' as kind, standing, certainty from {{ standings }} where certainty is not null
    union all
    select 'documents', standing, certainty from {{ all_documents }} where source != 'known'
)
group by all
order by all
