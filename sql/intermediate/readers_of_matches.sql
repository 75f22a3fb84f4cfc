-- Each named reader of the matches, with the columns of reader_quality.
-- Reads: _plausibly.tournaments, _plausibly.verdicts

with readers as (
    select
        verdicts.*,
        case when n_decisive > 0 then least(n_agreeing / n_decisive, 1) end as accuracy,
        -- Their attention: 1 if they follow the others' ratings, 0 if they ignore them.
        agreement / nullif(signal, 0) as slope,
        1 / sqrt(nullif(signal, 0)) as se
    from {{ published('tournaments', 'verdicts') }} as verdicts
)

select
    reader_id,
    round(n_matches)::bigint as n_cases,
    accuracy,
    case when n_decisive > 0 then {{ wilson('accuracy', 'n_decisive', '-') }} end as low,
    case when n_decisive > 0 then {{ wilson('accuracy', 'n_decisive', '+') }} end as high,
    0::bigint as n_gold,
    flag,
    expected_agreeing / nullif(n_decisive, 0) as expected_accuracy,
    flag is not null or slope < least(1 - 2.576 * se, 0.9) as disagrees,
    favourite,
    worth
from readers
