-- The cases that an earlier run cleaned, from the same rows and in the same way.
-- Reads: _plausibly.cleaned_cases, _plausibly.cleanings, {cleaning}, {signatures}

select * exclude (since_run)
from {{ published('cleaned_cases') }}
semi join {{ signatures }} using (case_id, signature)
where $may_reuse and exists (from {{ published('cleanings') }} semi join {{ cleaning }} using (basis))
