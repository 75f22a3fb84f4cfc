-- One row, which counts the segments, and lists the cases that were given two clusters.
-- Reads: {case_segments}, {given}

select
    count(distinct segment) as segments,
    count(distinct case_id) as cases,
    (
        select list(case_id order by case_id)
        from (select case_id from {{ given }} where case_id is not null group by case_id having count(distinct cluster) > 1)
    ) as in_two_clusters
from {{ case_segments }}
