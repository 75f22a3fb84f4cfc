-- One row: the usual length of a team's own embeddings, by the first of them.
-- Reads: {vectors}

select arg_min(n, (-uses, -n)) as usual
from (
    select n, count(*) as uses
    from (select len(vector) as n from {{ vectors }} where len(vector) > 1 limit 1000)
    group by n
)
