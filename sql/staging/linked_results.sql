-- Published results: some columns of the `wanted` units, or all.
-- Reads: {results}, {wanted}

select {% for column in columns %}results.{{ column }}, {% else %}results.* exclude (since_run){% endfor %}
from {{ results }} as results
{% if wanted %}semi join {{ wanted }} as wanted on {{ same(key, 'results', 'wanted') }}{% endif %}
