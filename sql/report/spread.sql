-- Counts in twenty bands of certainty.
select kind, standing, least(floor(certainty * 20), 19)::integer as band, count(*) as n
from (
    select 'cases' as kind, standing, certainty from report_cases
    union all
    select 'documents', if(probability < ${clear}, 'in doubt', 'clear'), probability
    from report_documents
    where source != 'known'
)
group by all
order by all
