-- One row: how many models and predictions there are, and the models that predict no ranked case.
-- Reads: {cases}, {predictions}

with models as (
    select
        model,
        count(*) as n_cases,
        count(*) filter (case_id in (select case_id from {{ cases }})) as n_ranked
    from (select distinct model, case_id from {{ predictions }} where n_above = 0)
    group by model
)

select
    count(*) as n_models,
    coalesce(sum(n_cases), 0) as n_used,
    coalesce(list(model order by model) filter (n_ranked = 0), []) as unranked
from models
