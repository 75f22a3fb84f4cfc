-- One row, with what a run has to say about the rankings.
-- Reads: {answers}, {cases}, {given}, {matches}, {repeats}

select
    coalesce(sum(n_units), 0) as used,
    coalesce(sum(n_rows), 0) as n_rows,
    count(*) filter (not is_lone) as compared,
    coalesce(sum(n_silent), 0) as silent,
    (select count(*) from {{ given }} where label is null or rank is null) as abstentions,
    (
        select count(*) - count(distinct (case_id, label, rank))
        from {{ answers }}
        where reader_id is null and round is null
    ) as anonymous_repeats,
    (select count(*) from {{ repeats }}) as repeaters,
    (select sum(n_rounds) from {{ repeats }}) as repeats,
    (select count(*) from {{ matches }} where is_stray) as strays
from {{ cases }}
