-- Each case's segments, with one spelling of each. Every case is in `all` without being told.
-- Reads: {given}, {names}

select distinct case_id, names.label as segment, min(cluster) over (partition by case_id) as cluster
from {{ given }} as given
inner join {{ names }} as names on given.segment = names.spelling
where case_id is not null and lower(names.label) != 'all'
