-- One row: the segments, what the estimates lack, and what each panel is worth.
-- Reads: _plausibly.case_segments, _plausibly.fits, _plausibly.given_ratings, _plausibly.gold
-- Reads: _plausibly.scores, intermediate/documents, intermediate/mistakes, intermediate/scores

with mistakes as (
    select *, wrong - avg(wrong) over (partition by source, reader_id) as surprise
    from {{ ref('intermediate/mistakes') }}
    qualify count(*) over (partition by source, reader_id) >= 10
),

segments as (
    select segment, count(counted.case_id) > 0 as is_counted
    from {{ published('case_segments') }} as given
    left join (
        select case_id from {{ published('fits') }}
        union all
        select case_id from {{ published('scores') }}
        union all
        select unnest([document_id, case_id]) from {{ ref('intermediate/documents') }}
    ) as counted on given.case_id = counted.case_id
    group by segment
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
    (select count(*) filter (is_counted) from segments) as segments,
    (select list(segment order by segment) filter (not is_counted) from segments) as empty_segments,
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
