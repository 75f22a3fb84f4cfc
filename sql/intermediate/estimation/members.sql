-- Each counted thing, once for each of its segments and once for `all`. One with no cluster is its own.
-- Reads: _plausibly.case_segments, intermediate/estimation/cases

with segments as (from {{ published('case_segments') }}),

things as (from {{ ref('intermediate/estimation/cases') }} {% if result == 'differences' %}where exists (from segments){% endif %}),

placed as (
    select study, id, is_gold, is_known, segment, coalesce('c' || cluster, 'i' || case_id) as cluster
    from things
    inner join segments using (case_id)

    union all

    select study, id, is_gold, is_known, 'all', coalesce('c' || cluster, 'i' || case_id)
    from things
    left join (select distinct case_id, cluster from segments) using (case_id)
)

select *, count(*) over of_cluster as cluster_size, count(case when is_gold then 1 end) over of_cluster as cluster_gold
from placed
window of_cluster as (partition by study, segment, cluster)
