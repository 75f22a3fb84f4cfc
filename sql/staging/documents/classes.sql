-- The known labels, and those listed in a linked case.
-- Reads: {documents}, {known_labels}, {rankings}

select label, bool_or(in_catalogue) as in_catalogue
from (
    select label, in_catalogue from {{ known_labels }}
    union all
    select label, true from {{ rankings }} semi join {{ documents }} using (case_id)
)
group by label
