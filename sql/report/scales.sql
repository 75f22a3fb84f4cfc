-- Each question, with the ratings that it takes.
-- Reads: _plausibly.scales

select question, list_transform(points, lambda point: {{ tidy('point') }}) as names
from {{ published('scales') }}
order by question
