select
    count(*) filter (to_fit) as cases_to_fit,
    count(*) filter (not to_fit) as cases_reused,
    (select count(*) from published_cases) as cases_published,
    (select count(*) from published_cases anti join staged_cases using (case_id)) as cases_removed,
    coalesce(sum(n_units), 0) as rankings_used,
    (select count(*) from staged_rejects) as rankings_rejected,
    coalesce(sum(n_silent), 0) as rankings_silent,
    (select count(*) from given_rankings where label is null or rank is null) as abstentions,
    (
        select count(*) - count(distinct (case_id, label, rank))
        from given_answers
        where reader_id is null and round is null
    ) as anonymous_repeats,
    (select count(*) from staged_catalogue) as labels,
    (select count(*) from staged_matches where is_stray) as strays,
    -- A case of a few rankings can look so by chance, unless most are like it.
    case
        when sum(n_assumed) filter (has_subsets) >= greatest(0.5 * sum(n_assumed), 5)
            then sum(n_assumed) filter (has_subsets)
        else coalesce(sum(n_assumed) filter (has_subsets and n_assumed >= 20), 0)
    end as rankings_of_subsets,
    (
        select coalesce(list([spelling, label] order by spelling), [])
        from staged_matches
        where spelling != label
    ) as respelt,
    (
        select coalesce(list([id, reader_id, reason] order by id, reader_id, round), [])
        from (from staged_rejects order by id, reader_id, round limit 20)
    ) as first_rejects
from staged_cases
