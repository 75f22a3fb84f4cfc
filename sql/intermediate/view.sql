-- The view `name`: the run's id, and the columns that its mart's header lists, in that order.
-- Reads: marts/{name}

{% set columns = header('marts/' ~ name).columns %}
select
    {% if 'run_id' not in columns %}{{ run_id() }} as run_id,{% endif %}
    {% for column in columns %}{{ name }}."{{ column }}", {% endfor %}
from {{ ref('marts/' ~ name) }} as {{ name }}
