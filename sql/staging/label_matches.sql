-- For each spelling of a label in `answers`, its label in the catalogue, or why it has none.
-- Reads: {answers}, {catalogue}

with spellings as (
    select label as spelling, {{ folded('label') }} as folded from (select distinct label from {{ answers }})
),

labels as (select label, {{ folded('label') }} as folded from {{ catalogue }}),

alike as (select folded, min(label) as label, max(label) as other from labels group by folded),

-- Each stray label is compared with the whole catalogue, so only the first of very many are.
strays as (
    from spellings
    anti join labels using (folded)
    qualify row_number() over (order by spelling) * (select count(*) from labels) <= 1e7
),

nearest as (
    select
        strays.spelling,
        arg_min(
            labels.label,
            (-jaro_winkler_similarity(left(strays.folded, 60), left(labels.folded, 60)), labels.label)
        ) as label
    from strays, labels
    group by strays.spelling
)

select
    spellings.spelling,
    coalesce(exact.label, case when alike.label = alike.other then alike.label end) as label,
    alike.label is null as is_stray,
    case
        when exact.label is not null then null
        when alike.label is null then concat(
            format('label "{}" is not in the catalogue', spellings.spelling),
            '; the nearest is "' || nearest.label || '"'
        )
        when alike.label != alike.other then format(
            'label "{}" could be "{}" or "{}"', spellings.spelling, alike.label, alike.other
        )
    end as fault
from spellings
left join labels as exact on spellings.spelling = exact.label
left join alike on spellings.folded = alike.folded
left join nearest on spellings.spelling = nearest.spelling
