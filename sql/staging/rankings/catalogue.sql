-- The labels given, or if there are none the commonest spelling of each label in the rankings.
-- Spellings of one category are merged.
-- Reads: {answers}, {labels}

with given as (
    select label, min(description) as description, min(category) as category
    from {{ labels }}
    where label is not null
    group by label
),

used as (
    select label, count(*) as uses
    from {{ answers }}
    where not exists (from given)
    group by label
)

select * replace (min(category) over (partition by {{ folded('category') }}) as category) from given
union all by name
select first(label order by uses desc, label) as label from used group by {{ folded('label') }}
