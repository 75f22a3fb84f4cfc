-- End the rows that hold and are not among those `kept`: all, or with `split_by` those of one part.
-- The rows of any `spared` units stay.
-- Reads: _plausibly.{table}, {kept}, {spared}

update _plausibly.{{ table }} as history
set until_run = $run_id
where
    history.analysis = $analysis and history.until_run is null
    {% if split_by %}and {{ in_part('history.' ~ split_by) }}{% endif %}
    {% if spared %}and not exists (from {{ spared }} as spared where spared.{{ unit }} = history.{{ unit }}){% endif %}
    and not exists (from {{ kept }} as kept where {{ same(columns, 'history', 'kept') }})
