-- One row, which counts what is published of the matches.
-- Reads: _plausibly.tournaments, intermediate/readers_of_matches, marts/leaderboard
-- Reads: marts/match_effects, marts/match_predictions

select
    count(*) filter (board = 'all') as labels,
    count(distinct board) filter (board != 'all') as boards,
    max(linked_group) as groups,
    list(label order by label) filter (board = 'all' and linked_group > 1) as apart,
    coalesce(list(distinct board order by board) filter (not converged), []) as unconverged,
    (select max(widening) from {{ published('tournaments') }}) as widening,
    (
        select list(effect order by effect) from {{ mart('match_effects') }} where coefficient is null
    ) as unmeasured,
    (select count(*) from {{ mart('match_predictions') }}) as forecasts,
    any_value(judges.n) as readers,
    any_value(judges.n_disagreeing) as dissenters
from {{ mart('leaderboard') }}, (
    select count(*) as n, count(*) filter (disagrees) as n_disagreeing
    from {{ ref('intermediate/readers_of_matches') }}
) as judges
