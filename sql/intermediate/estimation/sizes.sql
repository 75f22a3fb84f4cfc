-- Each segment's things and gold, and the sums of the squares of its clusters' numbers of those.
-- Reads: {members}

with clusters as (
    select study, segment, cluster, count(*) as n, sum(is_gold::integer) as n_gold, sum(is_known::integer) as n_known
    from {{ members }} as members
    group by all
)

select
    study,
    segment,
    sum(n)::double as n,
    sum(n_gold)::double as n_gold,
    sum(n_known)::double as n_known,
    sum(n * n)::double as n_squares,
    sum(n_gold * n_gold)::double as gold_squares,
    sum(n * n_gold)::double as size_products
from clusters
group by all
