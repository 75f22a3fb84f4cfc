-- Each named reader of the matches, with the columns of reader_quality.
-- Reads: _plausibly.tournaments, _plausibly.verdicts

with readers as (
    select
        verdicts.*,
        case when n_decisive > 0 then least(n_agreeing / n_decisive, 1) end as accuracy,
        -- Equation 49 of docs/method.md: 1 if they follow the others' ratings, 0 if they ignore them.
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
    case
        when n_matches < 10 then null
        when
            n_habitual >= 0.95 * n_matches and count(*) over () > 1
            and n_habitual - expected_habitual >= greatest(1.3 * sqrt(n_matches), 0.2 * n_matches)
            then 'constant'
        when slope < least(-2.326 * se, -0.1) then 'contrary'
        when slope < least(1 - 2.576 * se, greatest(1.645 * se, 0.2), 0.5) then 'guessing'
    end as flag,
    expected_agreeing / nullif(n_decisive, 0) as expected_accuracy,
    flag is not null or slope < least(1 - 2.576 * se, 0.9) as disagrees
from readers
