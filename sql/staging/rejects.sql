-- The rejects of the models that ran, and the published ones of the kinds in $skipped.
-- Reads: _plausibly.rejects, {rows}

select kind, id, reader_id, round, reason
from {{ published('rejects') }}
where list_contains($skipped::varchar[], kind)
{% for rows in staged %}
union all by name from {{ rows }}
{% endfor %}
