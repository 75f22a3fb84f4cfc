-- The cells of the ratings, as shares of each question's scale. With trusted readers, the prediction is
-- the others' alone, along the line that fits the trusted.
-- Reads: _plausibly.held_out_ratings, _plausibly.scales, intermediate/estimation/trusted_means
-- Reads: intermediate/scores

with scores as (
    select
        question,
        case_id,
        is_tag,
        greatest(points[-1] - points[1], 1e-9) as span,
        (score - points[1]) / span as score_share,
        (mean - points[1]) / span as plain,
        pow((high - low) / 3.29 / span, 2) as variance,
        coalesce(shared_sd, 0) / span as shared_sd,
        (truth - points[1]) / span as truth_share,
        coalesce(held_out.proxy, scores.proxy, 0) as by_others
    from {{ ref('intermediate/scores') }} as scores
    left join {{ ref('intermediate/estimation/trusted_means') }} using (question, case_id)
    left join {{ published('scales', 'held_out_ratings', 'question') }} as held_out using (question, case_id)
),

lines as (
    select
        question,
        regr_avgx(truth_share, by_others) as centre,
        avg(truth_share) as level,
        greatest(regr_sxy(truth_share, by_others) / (regr_sxx(truth_share, by_others) + 1), 0) as slope
    from scores
    group by question
)

select
    question,
    case_id,
    coalesce(least(greatest(level + slope * (by_others - centre), 0 * level), 1 + 0 * level), score_share) as predicted,
    truth_share as truth,
    plain,
    variance,
    shared_sd,
    is_tag,
    case
        when is_tag then {{ band('predicted') }}
        else floor(3.999 * percent_rank() over (partition by question order by predicted))::integer
    end as band
from scores
inner join lines using (question)
