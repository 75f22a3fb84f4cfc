-- The sound predictions, as history keeps them.
-- Reads: {scores}

select
    model, case_id, label, score,
    (rank() over best_first - 1)::integer as n_above,
    (count(*) over best_first - n_above)::integer as n_tied,
    stray is null as in_catalogue
from {{ scores }}
anti join (from {{ scores }} where fault is not null) using (model, case_id)
where fault is null
window best_first as (partition by model, case_id order by score desc)
