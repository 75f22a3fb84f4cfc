-- The labels given, or if there are none the commonest spelling of each label in the rankings.
-- Spellings of one category are merged.
-- Reads: staging/spellings, {answers}, {given_labels}

with given as (
    select label, min(description) as description, min(category) as category
    from {{ given_labels }}
    where label is not null
    group by label
),

uncatalogued as (from {{ answers }} where not exists (from given))

select * replace (min(category) over (partition by {{ folded('category') }}) as category) from given
union all by name
select distinct label from {{ ref('staging/spellings', rows='uncatalogued', columns=['label']) }}
