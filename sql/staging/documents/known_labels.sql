-- Each spelling of a known label, with the catalogue's if it has one, and else its own commonest.
-- Reads: {catalogue}, {corpus}

with spellings as (
    select known_label as spelling, {{ folded('known_label') }} as folded, count(*) as uses
    from {{ corpus }}
    where known_label is not null and fault is null
    group by known_label
),

alike as (
    select {{ folded('label') }} as folded, min(label) as label
    from {{ catalogue }}
    group by all
    having count(*) = 1
)

select
    spellings.spelling,
    coalesce(
        exact.label,
        alike.label,
        first(spellings.spelling) over (
            partition by spellings.folded order by spellings.uses desc, spellings.spelling
        )
    ) as label,
    coalesce(exact.label, alike.label) is not null as in_catalogue
from spellings
left join {{ catalogue }} as exact on spellings.spelling = exact.label
left join alike on spellings.folded = alike.folded
