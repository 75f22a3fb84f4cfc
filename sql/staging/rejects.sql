-- The rejects of the models that ran, and the published ones of the kinds in $skipped.
-- Reads: _plausibly.rejects, {rows}

select kind, id, reader_id, round, reason
from _plausibly.rejects
where {{ held('rejects') }} and list_contains($skipped::varchar[], kind)
{% for rows in staged %}
union all by name from {{ rows }}
{% endfor %}
