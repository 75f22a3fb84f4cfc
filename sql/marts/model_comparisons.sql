-- One row per ordered pair of models and k, on the ranked cases that both predicted.
-- Reads: intermediate/best_labels, intermediate/models
--   model (key): The model.
--   rival (key): The model that it is compared with.
--   k (key): How many of each one's best labels count.
--   difference: The model's accuracy less the rival's.
--   se: Standard error of difference, for the doubt about other cases. NULL for one case.
--   p_better: Chance that the model is right more often than the rival, on these cases.
--   n_cases: Ranked cases that both predicted.

with best as {{ ref('intermediate/best_labels') }},

ties as (
    select model, case_id, n_above, n_tied, sum(p_top1) as p_top1
    from best
    group by model, case_id, n_above, n_tied
),

hits as (
    select model, case_id, k, sum({{ within_k('n_above', 'n_tied') }} * p_top1) as p
    from ties, {{ depths() }}
    group by model, case_id, k
),

common_ties as (
    select
        own.model, other.model as rival, own.case_id, own.n_above, own.n_tied,
        other.n_above as rival_above, other.n_tied as rival_tied,
        sum(own.p_top1) as p_top1
    from best as own
    inner join best as other
        on own.case_id = other.case_id and own.label = other.label and own.model < other.model
    group by all
),

common_hits as (
    select
        model, rival, case_id, k,
        sum({{ within_k('n_above', 'n_tied') }} * {{ within_k('rival_above', 'rival_tied') }} * p_top1) as p
    from common_ties, {{ depths() }}
    group by model, rival, case_id, k
),

-- a is the chance that only the model is right, and b that only the rival is.
cases as (
    select
        own.model,
        other.model as rival,
        own.k,
        own.p - coalesce(common.p, 0) as a,
        other.p - coalesce(common.p, 0) as b
    from hits as own
    inner join hits as other
        on own.case_id = other.case_id and own.k = other.k and own.model != other.model
    left join common_hits as common
        on
            own.case_id = common.case_id and own.k = common.k
            and least(own.model, other.model) = common.model
            and greatest(own.model, other.model) = common.rival
),

-- The rounding and the floor make the chance exactly 0, 1/2 or 1 where nothing is in doubt.
pairs as (
    select
        model,
        rival,
        k,
        avg(a - b) as difference,
        stddev_samp(a - b) / sqrt(count(*)) as se,
        round(sum(a - b), 10) / sqrt(greatest(sum(a + b - (a - b) ** 2), 1e-20)) as z,
        count(*) as n_cases
    from cases
    group by model, rival, k
),

-- DuckDB 1.x has no normal distribution. Abramowitz and Stegun's 26.2.17 is good to 1e-7.
tails as (
    select
        *,
        1 / (1 + 0.2316419 * abs(z)) as t,
        exp(-z * z / 2) / sqrt(2 * pi()) * t * (0.319381530 + t * (
            -0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))
        )) as tail
    from pairs
)

select * replace (coalesce(n_cases, 0) as n_cases), 0.5 + sign(z) * (0.5 - tail) as p_better
from {{ ref('intermediate/models') }}
inner join (select model as rival, k from {{ ref('intermediate/models') }}) using (k)
left join tails using (model, rival, k)
where model != rival
