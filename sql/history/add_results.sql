-- Add sampled results, in the order of their units. A table with a row for each unit takes the
-- analysis and the unit's hash too.
-- Reads: {results}, {units}

insert into _plausibly.{{ table }} by name
select
    $run_id as since_run,
    {% if units %}$analysis as analysis, units.content_hash,{% endif %}
    results.*
from {{ results }} as results
{% if units %}inner join {{ units }} as units on {{ same(key, 'results', 'units') }}{% endif %}
order by {% for column in key %}results.{{ column }}, {% endfor %}results.file_row_number
