-- Counts in twenty bands of certainty. One reader's word has none.
-- Reads: {all_documents}, {standings}

with certainties as (
    select 'cases' as kind, standing, certainty from {{ standings }} where certainty is not null
    union all
    select 'documents', standing, certainty from {{ all_documents }} where source != 'known'
),

-- A band's edge is compared as the page's filters do it, since a product could round up to it.
bands as (
    select *, round(certainty::double * 20) as edge, least(edge - (certainty < edge / 20)::integer, 19) as band
    from certainties
)

select kind, standing, band::integer as band, count(*) as n from bands group by all order by all
