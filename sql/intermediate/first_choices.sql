-- Each reader's first choice in each case. Tied labels, and a named reader's rounds, share it equally.
-- Reads: _plausibly.rankings

with firsts as (
    select
        rankings.case_id,
        rankings.reader_id,
        case when rankings.reader_id is null then rankings.round end as anonymous_round,
        rankings.label,
        rankings.weight,
        1 / count(*) over (partition by rankings.case_id, rankings.reader_id, rankings.round) as part
    from _plausibly.rankings
    where {{ held('rankings') }} and rankings.place = 1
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
