-- Add the staged rows that don't hold already.
-- Reads: history/held, {staged}

insert into _plausibly.{{ table }} by name
select $analysis as analysis, $run_id as since_run, staged.*
from {{ staged }} as staged
anti join (
    from {{ ref('history/held') }} {% if split_by %}where {{ in_part(split_by) }}{% endif %}
) as history on {{ same(columns, 'history', 'staged') }}
order by all
