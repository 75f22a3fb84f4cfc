-- The labels that gold may have. If no catalogue is given, a true label need not be any reader's.
-- Reads: {answers}, {chosen}, {given_labels}

from {{ chosen }}
union all by name
select min(label) as label
from {{ answers }}
where
    not exists (from {{ given_labels }} as given where given.label is not null)
    and {{ folded('label') }} not in (select {{ folded('known.label') }} from {{ chosen }} as known)
group by {{ folded('label') }}
