-- One row per model and k in 1, 2, 3, 5: its top-k accuracy, as far as the readers can tell.
-- Reads: intermediate/best_labels, intermediate/models, marts/plausibilities
--   model (key): The model.
--   k (key): How many of its best labels count.
--   accuracy: Mean over cases of the chance that the most plausible label is among those k.
--   low: Lower end of a 90% interval, for the doubt about these cases' labels.
--   high: Upper end of that interval.
--   se: Standard error of accuracy, for the doubt about other cases. NULL for one case.
--   naive_accuracy: Accuracy if the top irn label were the truth. Cases with no irn are left out.
--   n_cases: Cases with both rankings and a prediction by this model.

with voted as (
    select labels.case_id, labels.label, labels.irn
    from {{ mart('plausibilities') }} as labels
    qualify labels.irn > max(labels.irn) over (partition by labels.case_id) - 1e-9
),

naive as (
    select case_id, label, 1 / count(*) over (partition by case_id) as truth from voted
),

ties as (
    select
        best.model, best.case_id, best.n_above, best.n_tied,
        sum(best.p_top1) as p_top1,
        coalesce(sum(naive.truth), 0) as naive_truth
    from {{ ref('intermediate/best_labels') }} as best
    left join naive on best.case_id = naive.case_id and best.label = naive.label
    group by best.model, best.case_id, best.n_above, best.n_tied
),

cases as (
    select
        model,
        k,
        case_id,
        least(sum({{ within_k('n_above', 'n_tied') }} * p_top1), 1) as p,
        sum({{ within_k('n_above', 'n_tied') }} * naive_truth) as naive_p
    from ties, {{ depths() }}
    group by model, k, case_id
),

scores as (
    select
        model,
        k,
        avg(p) as accuracy,
        1.645 * sqrt(sum(p * (1 - p))) / count(*) as margin,
        accuracy - least(margin, accuracy) as low,
        accuracy + least(margin, 1 - accuracy) as high,
        stddev_samp(p) / sqrt(count(*)) as se,
        avg(naive_p) filter (case_id in (select voted.case_id from voted)) as naive_accuracy,
        count(*) as n_cases
    from cases
    group by model, k
)

select * replace (coalesce(n_cases, 0) as n_cases)
from {{ ref('intermediate/models') }}
left join scores using (model, k)
