-- The labels that gold may have. If no catalogue is given, a true label need not be any reader's.
-- Reads: {answers}, {catalogue}, {labels}

from {{ catalogue }}
union all by name
select min(label) as label
from {{ answers }}
where
    not exists (from {{ labels }} as given where given.label is not null)
    and {{ folded('label') }} not in (select {{ folded('known.label') }} from {{ catalogue }} as known)
group by {{ folded('label') }}
