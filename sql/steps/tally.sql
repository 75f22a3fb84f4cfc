select
    count(*) filter (to_fit) as cases_to_fit,
    count(*) filter (not to_fit) as cases_reused,
    (select count(*) from published_cases) as cases_published,
    (select count(*) from published_cases anti join staged_cases using (case_id)) as cases_removed,
    coalesce(sum(n_units), 0) as rankings_used,
    (select count(*) from staged_rejects) as rankings_rejected,
    coalesce(sum(n_silent), 0) as rankings_silent,
    (select count(*) from given_rankings where label is null or rank is null) as abstentions,
    (select count(*) from staged_catalogue) as labels,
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
