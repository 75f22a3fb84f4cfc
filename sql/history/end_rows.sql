-- End the rows that hold and are not among those `kept`: all, or with `split_by` those of one part.
-- Reads: _plausibly.{table}, {kept}

update _plausibly.{{ table }} as history
set until_run = $run_id
where
    history.analysis = $analysis and history.until_run is null
    {% if split_by %}and {{ in_part('history.' ~ split_by) }}{% endif %}
    and not exists (from {{ kept }} as kept where {{ same(columns, 'history', 'kept') }})
