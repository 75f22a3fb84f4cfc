-- Each spelling of a known label, with the catalogue's if it has one, and else its own commonest.
-- Reads: staging/label_matches, staging/spellings, {corpus}

with answers as (select known_label as label from {{ corpus }} where known_label is not null and fault is null)

select spelling, coalesce(matches.label, own.label) as label, matches.label is not null as in_catalogue
from {{ ref('staging/spellings', rows='answers', columns=['label']) }} as own
inner join {{ ref('staging/label_matches', answers='answers') }} as matches using (spelling)
