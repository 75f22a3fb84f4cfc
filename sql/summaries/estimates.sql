-- One row: the segments, what the estimates lack, and what each panel is worth.
-- Reads: _plausibly.case_segments, _plausibly.fits, _plausibly.given_ratings, _plausibly.gold
-- Reads: intermediate/mistakes, intermediate/scores

with mistakes as (
    select *, wrong - avg(wrong) over (partition by source, reader_id) as surprise
    from {{ ref('intermediate/mistakes') }}
    qualify count(*) over (partition by source, reader_id) >= 10
),

-- If readers erred apart, the square of a case's summed surprises would be about their summed squares.
panels as (
    select source, avg(n) as readers, avg(n) / greatest(sum(total * total) / sum(squares), 1) as worth
    from (
        select source, count(*) as n, sum(surprise) as total, sum(surprise * surprise) as squares
        from mistakes
        group by source, id
        having n > 1
    )
    group by source
    having count(*) >= 20 and sum(squares) > 0
)

select
    (select count(distinct segment) from {{ published('case_segments') }}) as segments,
    (select coalesce(list(panels order by source), []) from panels) as panels,
    cases.*,
    scores.*
from (
    select count(*) as cases, greatest(avg(1 - certainty), 0.1) as error_rate
    from {{ published('fits') }}
    where not exists (from {{ published('gold') }})
) as cases, (
    select coalesce(max(n), 0) as rated_cases, max(variance) as rating_variance
    from (
        select count(*) as n, var_pop(mean) / greatest(pow(any_value(points[-1] - points[1]), 2), 1e-9) as variance
        from {{ ref('intermediate/scores') }}
        where not exists (from {{ published('given_ratings') }} where is_trusted)
        group by question
    )
) as scores
