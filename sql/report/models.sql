-- The models for each k. They go by their results on the cases that they share with each other, as
-- one that was given easier cases has a higher accuracy without being better.
-- Reads: marts/model_comparisons, marts/model_scores

with comparisons as (from {{ mart('model_comparisons') }} where n_cases > 0),

scores as (
    select *, lead(model) over best_first as rival, row_number() over best_first as place
    from {{ mart('model_scores') }}
    left join (
        select model, k, sum(sign(difference)) as wins, avg(difference) as margin from comparisons group by all
    ) using (model, k)
    where n_cases > 0
    window best_first as (partition by k order by coalesce(wins, 0) desc, margin desc, accuracy desc, model)
)

select scores.* exclude (run_id, wins, margin, se), comparisons.p_better, comparisons.n_cases as n_shared
from scores
left join comparisons using (model, rival, k)
order by k, place
