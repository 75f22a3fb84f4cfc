-- End the rows that hold and are not among those `kept`: all, or with `split_by` those of one part.
-- Reads: _plausibly.{table}, {kept}

update _plausibly.{{ table }} as history
set until_run = $run_id
where
    {{ held('history') }}
    {% if split_by %}and {{ in_part('history.' ~ split_by) }}{% endif %}
    and not exists (from {{ kept }} as kept where {{ same(columns, 'history', 'kept') }})
