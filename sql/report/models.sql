-- For each k the best models, each compared with the next.
-- Reads: marts/model_comparisons, marts/model_scores

with scores as (
    select *, lead(model) over best_first as rival, count(*) over (partition by k) as n_models
    from {{ ref('marts/model_scores') }}
    where n_cases > 0
    window best_first as (partition by k order by accuracy desc, model)
    qualify row_number() over best_first <= 20
)

select scores.* exclude (run_id), comparisons.p_better
from scores
left join {{ ref('marts/model_comparisons') }} as comparisons using (model, rival, k)
order by k, accuracy desc, model
