-- One row, which counts what is published of the matches.
-- Reads: _plausibly.match_checks, _plausibly.tournaments, intermediate/readers_of_matches
-- Reads: marts/leaderboard, marts/match_effects, marts/match_predictions

select
    count(*) filter (board = 'all') as labels,
    count(distinct board) filter (board != 'all') as boards,
    max(linked_group) as groups,
    list(label order by label) filter (board = 'all' and linked_group > 1) as apart,
    coalesce(list(distinct board order by board) filter (not converged), []) as unconverged,
    (select max(widening) from {{ published('tournaments') }}) as widening,
    (select max(drift) from {{ published('tournaments') }}) as drift,
    (select max(latest) from {{ published('tournaments') }}) as latest,
    (
        select list(name order by name) from {{ published('tournaments', 'match_checks') }} where not passed
    ) as failed,
    (
        select list(effect order by effect) from {{ mart('match_effects') }} where coefficient is null
    ) as unmeasured,
    (select count(*) from {{ mart('match_predictions') }}) as forecasts,
    any_value(judges.n) as readers,
    any_value(judges.n_disagreeing) as dissenters,
    any_value(judges.n_flagged) as flagged
from {{ mart('leaderboard') }}, (
    select count(*) as n, count(*) filter (disagrees) as n_disagreeing, count(flag) as n_flagged
    from {{ ref('intermediate/readers_of_matches') }}
) as judges
