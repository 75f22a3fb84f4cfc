-- Each reader's first choice in each case. Tied labels, and a named reader's rounds, share it equally.
-- A caller that needs only a few cases names them in `only_cases`.
-- Reads: _plausibly.rankings, {only_cases}

with firsts as (
    select
        case_id,
        reader_id,
        case when reader_id is null then round end as anonymous_round,
        label,
        weight,
        1 / count(*) over (partition by case_id, reader_id, round) as part
    from {{ published('rankings') }}
    {% if only_cases is defined %}semi join {{ only_cases }} using (case_id){% endif %}
    where place = 1
)

select
    case_id,
    reader_id,
    label,
    sum(part) / sum(sum(part)) over reader as share,
    max(max(weight)) over reader as weight
from firsts
group by case_id, reader_id, anonymous_round, label
window reader as (partition by case_id, reader_id, anonymous_round)
