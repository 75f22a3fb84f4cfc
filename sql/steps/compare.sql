-- Add the cases of given_places to staged_cases. Readers' names are not in a case's hash, and a
-- weight of 2 hashes as two readers do.

insert into staged_cases by name
with rankings as (
    select
        case_id, weight::bigint as weight, omitted, is_assumed,
        count(*) as n_listed,
        max(place) as n_groups,
        digest(omitted || sum(digest(place || ':' || label))) as content
    from given_places
    where fault is null
    group by case_id, reader_id, round, weight, omitted, is_assumed
),

labels as (
    select case_id, digest(sum(weight::bigint * digest(place || omitted))::varchar) as standing
    from given_places
    where fault is null
    group by case_id, label
),

shapes as (
    select case_id, count(*) as n_listed, md5(sum(standing)::varchar) as shape
    from labels
    group by case_id
),

cases as (
    select
        shapes.*,
        count(*) as n_units,
        sum(rankings.n_listed)::bigint as n_rows,
        sum(rankings.weight)::bigint as n_rankings,
        sum(rankings.weight * rankings.content) as content,
        count(*) filter (rankings.n_groups = 1 and rankings.omitted = 'unseen') as n_ties_of_shown,
        count(*) filter (
            rankings.n_groups = 1 and rankings.omitted = 'below'
            and rankings.n_listed = shapes.n_listed
        ) as n_ties_of_listed,
        count(*) filter (rankings.is_assumed) as n_assumed,
        -- A reader who picks from everything often names just one label. One shown a few never does.
        count(*) filter (rankings.is_assumed and rankings.n_listed = 1) <= 0.05 * n_assumed
        and count(*) filter (rankings.is_assumed and 2 * rankings.n_listed <= shapes.n_listed)
        > 0.5 * n_assumed as has_subsets,
        bool_or(
            rankings.omitted = 'below'
            or (rankings.n_groups > 1 and rankings.n_listed = shapes.n_listed)
        ) as is_linked_by_one,
        sum(
            rankings.n_groups * if(rankings.omitted = 'below', shapes.n_listed, rankings.n_listed)
            + (rankings.n_listed - rankings.n_groups) * rankings.weight * getvariable('reliability')
        )::double as bulk,
        case
            when getvariable('unlisted') != 'none' and bool_or(rankings.omitted = 'below')
                then (select count(*) from staged_catalogue) - shapes.n_listed
            else 0
        end as n_unlisted
    from rankings
    inner join shapes on rankings.case_id = shapes.case_id
    group by shapes.case_id, shapes.n_listed, shapes.shape
),

hashed as (
    select *, md5(concat_ws(':', getvariable('model'), n_unlisted, content)) as content_hash
    from cases
)

select
    hashed.case_id,
    hashed.content_hash,
    hashed.shape,
    hashed.n_units,
    hashed.n_rows,
    hashed.n_rankings,
    hashed.n_assumed,
    hashed.has_subsets,
    hashed.is_linked_by_one,
    hashed.bulk,
    hashed.n_ties_of_shown + if(hashed.n_unlisted = 0, hashed.n_ties_of_listed, 0) as n_silent,
    getvariable('full') or hashed.content_hash is distinct from published.content_hash as to_fit
from hashed
left join published_cases as published on hashed.case_id = published.case_id;
