-- One row per question: how far its readers agree beyond chance. With --trusted, only the trusted count.
-- Reads: _plausibly.given_ratings, _plausibly.scales
--   question (key): The question.
--   alpha: Krippendorff's alpha, ordinal, with one rating by each reader of a case. NULL if nothing varies.
--   low: Lower end of a 90% interval, for the doubt about other cases. NULL for one case.
--   high: Upper end of that interval.
--   n_cases: Cases with two readers or more.

with paired as (
    select question, case_id, rating
    from {{ published('given_ratings') }}
    where is_trusted is not false and (nth = 1 or reader_id is null)
    qualify count(*) over (partition by question, case_id) > 1
),

-- The ordinal distance between two ratings is the squared gap between their mean ranks.
ranks as (
    select
        question,
        rating,
        (sum(count(*)) over (partition by question order by rating) - count(*) / 2)
        / sum(count(*)) over (partition by question) - 0.5 as rank
    from paired
    group by question, rating
),

cases as (
    select question, count(*) as readers, var_samp(rank) as observed, avg(rank * rank) as expected
    from paired
    inner join ranks using (question, rating)
    group by question, case_id
),

means as (
    select
        question,
        sum(readers * observed) / sum(readers) as mean_observed,
        case when sum(readers * expected) > 1e-12 then sum(readers * expected) / (sum(readers) - 1) end
            as mean_expected,
        avg(readers) as mean_readers
    from cases
    group by question
),

-- The interval is the delta method's, with the ranks held fixed.
agreement as (
    select
        question,
        1 - max(mean_observed / mean_expected) as alpha,
        1.645 * stddev_samp(
            readers / mean_readers / mean_expected * (observed - mean_observed / mean_expected * expected)
        ) / sqrt(count(*)) as margin,
        count(*) as n_cases
    from cases
    inner join means using (question)
    group by question
)

select
    question,
    alpha,
    alpha - margin as low,
    case when margin is not null then least(alpha + margin, 1) end as high,
    coalesce(agreement.n_cases, 0) as n_cases
from {{ published('scales') }}
left join agreement using (question)
