-- One row, which counts what is published of the ratings.
-- Reads: _plausibly.raters, _plausibly.rating_checks, _plausibly.scales, intermediate/scores

from (
    select
        count(*) as scores,
        count(distinct case_id) as cases,
        count(distinct question) as questions,
        count(distinct case_id) filter (not is_clear) as doubtful,
        count(*) filter (not converged) as unconverged,
        list(distinct question order by question) filter (not converged) as unconverged_on
    from {{ ref('intermediate/scores') }}
), (
    select count(distinct reader_id) as readers, count(distinct reader_id) filter (flag is not null) as flagged
    from {{ published('scales', 'raters', 'question') }}
), (
    select coalesce(list(checks order by question, name), []) as checks
    from {{ published('scales', 'rating_checks', 'question') }} as checks
)
