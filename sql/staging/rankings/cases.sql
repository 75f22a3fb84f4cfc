-- One row per case. Readers' names are not in its hash, and a weight of 2 hashes as two readers do.
-- Reads: {catalogue}, {places}, {repeats}

with labels as (select label, {{ digest('label') }} as digest from {{ catalogue }}),

sound as not materialized (
    select *, (omitted = 'unseen')::integer as unseen from {{ places }} where fault is null
),

readers as (
    select reader_id, {{ digest('reader_id') }} as digest
    from (select distinct reader_id from sound where $learn)
),

rankings as (
    select *, {{ mixed('terms') }} as content
    from (
        select
            case_id, reader_id, round, weight::bigint as weight, omitted, is_assumed,
            count(*) as n_listed,
            max(place) as n_groups,
            sum(labels.digest * place) + 2 * coalesce(n_rounds, 1) + unseen as terms
        from sound
        inner join labels using (label)
        left join {{ repeats }} using (case_id, reader_id, omitted)
        group by case_id, reader_id, round, weight, omitted, unseen, is_assumed, n_rounds
    )
),

standings as (
    select case_id, sum(weight::bigint * {{ mixed('2 * place + unseen') }}) as standing
    from sound
    group by case_id, label
),

shapes as (
    select
        case_id,
        count(*) as n_listed,
        -- Its last bits say nothing of a case's size, so batches are alike and share their programs.
        (sum({{ mixed('standing') }}) & 9223372036854775807)::bigint::varchar as shape
    from standings
    group by case_id
),

cases as (
    select
        shapes.*,
        count(*) as n_units,
        sum(rankings.n_listed)::bigint as n_rows,
        sum(rankings.weight * rankings.content) as content,
        sum(rankings.weight * {{ mixed('rankings.content + coalesce(readers.digest, 0)') }}) as signed_content,
        count(*) filter (rankings.n_groups = 1 and rankings.omitted = 'unseen') as n_ties_of_shown,
        count(*) filter (
            rankings.n_groups = 1 and rankings.omitted = 'below'
            and rankings.n_listed = shapes.n_listed
        ) as n_ties_of_listed,
        count(*) filter (rankings.is_assumed) as n_assumed,
        count(*) filter (rankings.is_assumed and rankings.n_listed = 1) as n_single,
        count(*) filter (rankings.is_assumed and rankings.n_listed < shapes.n_listed) as n_partial,
        {{ is_alone() }} as is_lone,
        bool_or(
            rankings.omitted = 'below'
            or (rankings.n_groups > 1 and rankings.n_listed = shapes.n_listed)
        ) as is_linked_by_one,
        sum(
            rankings.n_groups * if(rankings.omitted = 'below', shapes.n_listed, rankings.n_listed)
            + (rankings.n_listed - rankings.n_groups) * rankings.weight * $reliability
        )::double as bulk,
        case
            when $unlisted != 'none' and bool_or(rankings.omitted = 'below')
                then (select count(*) from {{ catalogue }}) - shapes.n_listed
            else 0
        end as n_unlisted
    from rankings
    inner join shapes on rankings.case_id = shapes.case_id
    left join readers using (reader_id)
    group by shapes.case_id, shapes.n_listed, shapes.shape
)

select
    case_id,
    -- Unless under --no-learn, a lone reader's certainty is capped.
    md5(concat_ws(':', $fingerprint, n_unlisted, content, is_lone and $learn)) as content_hash,
    signed_content,  -- unless under --no-learn, this knows who gave each ranking
    n_rows,
    shape,  -- the same for cases that differ only in their labels' names
    bulk,  -- roughly, the most terms that it can come to
    n_unlisted,
    n_units,
    n_assumed,  -- rankings that don't say what omitting a label means
    n_single,  -- of those, the ones that list one label,
    n_partial,  -- and the ones that leave out a label that another lists
    is_lone,  -- it has one reader
    is_linked_by_one,
    n_ties_of_shown + if(n_unlisted = 0, n_ties_of_listed, 0) as n_silent
from cases
