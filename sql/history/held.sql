-- The rows of a history table that hold now, or that held in the run `at`.
-- Reads: _plausibly.{table}

select * exclude (analysis, until_run)
from _plausibly.{{ table }} as history
where
    history.analysis = {{ analysis }}
    and {% if at %}{{ run_id() }} between since_run and coalesce(until_run - 1, 2147483647){% else %}until_run is null{% endif %}
