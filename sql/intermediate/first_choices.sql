-- Each reader's first choice in each case. Tied labels, and a named reader's rounds, share it equally.
-- A caller that needs only a few cases names them in `only_cases`.
-- Reads: _plausibly.rankings, {only_cases}

with firsts as not materialized (
    select case_id, reader_id, round, label, weight, case when reader_id is null then round end as anonymous_round
    from {{ published('rankings') }}
    {% if only_cases is defined %}semi join {{ only_cases }} using (case_id){% endif %}
    where place = 1
),

{% set reader = ['case_id', 'reader_id', 'anonymous_round'] -%}
-- Windows are slow, and a reader with one first choice needs none.
torn as materialized (select {{ reader | join(', ') }} from firsts group by all having count(*) > 1),

parts as (
    select *, 1 / count(*) over (partition by case_id, reader_id, round) as part
    from firsts
    semi join torn on {{ same(reader, 'firsts', 'torn') }}
)

select case_id, reader_id, label, 1::double as share, weight
from firsts
anti join torn on {{ same(reader, 'firsts', 'torn') }}

union all

select case_id, reader_id, label, sum(part) / sum(sum(part)) over reader, max(max(weight)) over reader
from parts
group by case_id, reader_id, anonymous_round, label
window reader as (partition by {{ reader | join(', ') }})
