with models as (
    select model, count(*) filter (case_id in (select case_id from staged_cases)) as n_ranked
    from (select distinct model, case_id from ${predictions} where n_above = 0)
    group by model
),

rejects as (from staged_rejects where kind = 'prediction')

select
    count(*) as models,
    coalesce(list(model order by model) filter (n_ranked = 0), []) as unranked,
    (select count(*) from rejects) as rejected,
    (
        select coalesce(list([id, reader_id, reason] order by id, reader_id), [])
        from (from rejects order by id, reader_id limit 20)
    ) as first_rejects
from models
