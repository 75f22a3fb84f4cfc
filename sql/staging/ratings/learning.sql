-- Each question as a unit to learn. If $may_keep, it keeps the hash of its stored learning while the
-- options are the same and the ratings are on that scale. Unless $most is infinite, less than that share
-- of its cases may have changed, and no reader's ratings may have doubled and grown by $new_ratings.
-- Reads: _plausibly.given_ratings, _plausibly.scales, _plausibly.scores, {cases}, {ratings}

with stored as (select question, since_run, content_hash, basis, n_cases, points from {{ published('scales') }}),

fresh as (
    select
        question,
        md5(concat($fingerprint, question, sum({{ digest('content || case_id') }}))) as content_hash,
        count(*) as n_cases,
        sum(n_rows) as n_ratings
    from {{ cases }}
    group by question
),

scales as (
    select
        question,
        list(rating order by rating) as points,
        -- On a fine scale, a rating is rounded to the nearest point.
        bool_and(list_contains(stored.points, rating) or len(stored.points) > 15
        and rating between stored.points[1] and stored.points[-1]) as is_on_stored
    from (select distinct question, rating from {{ ratings }} where is_trusted is not false)
    left join stored using (question)
    group by question
),

unchanged as (
    select question, count(*) as n_unchanged
    from {{ cases }} as cases
    inner join stored using (question)
    inner join {{ published('scores') }} as scores using (case_id, question)
    where scores.since_run <= stored.since_run and scores.content_hash = md5(cases.content || stored.content_hash)
    group by question
),

newcomers as (
    select question
    from (select question, reader_id, count(*) as n from {{ ratings }} where nth = 1 group by all)
    left join (
        select question, reader_id, count(*) as n_learned
        from {{ published('given_ratings') }} as given
        inner join stored using (question)
        where nth = 1 and given.since_run <= stored.since_run
        group by all
    ) using (question, reader_id)
    where reader_id is not null and n >= greatest(coalesce(n_learned, 0) + $new_ratings, 2 * n_learned)
)

select
    question,
    case
        when $may_keep and is_on_stored and stored.basis = $fingerprint and (isinf($most) or (
            greatest(stored.n_cases, fresh.n_cases) - coalesce(n_unchanged, 0) < $most * stored.n_cases
            and question not in (from newcomers)
        )) then stored.content_hash
        else fresh.content_hash
    end as content_hash,
    $fingerprint as basis,
    fresh.n_cases,
    scales.points,
    $most_learned / n_ratings as share_learned,
    least(n_ratings, $most_learned)::bigint as size,
    size as n_rows
from fresh
inner join scales using (question)
left join stored using (question)
left join unchanged using (question)
