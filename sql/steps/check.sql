-- Get ready to check the rankings, a part of the cases at a time, so that memory stays flat.

create temp view given_rows as
with typed as (
    select
        given.*,
        try_cast(given.rank as double) as rank_number,
        try_cast(given.weight as double) as weight_number
    from given_answers as given
    where ${in_part}
)

select
    typed.case_id,
    typed.reader_id,
    typed.round,
    coalesce(matches.label, typed.label) as label,
    typed.rank_number as rank,
    typed.weight_number as weight,
    lower(typed.omitted) as omitted,
    case
        when typed.case_id is null then 'case_id is blank'
        when matches.fault is not null then matches.fault
        when isfinite(typed.rank_number) is not true
            then format('rank "{}" is not a finite number', typed.rank)
        when typed.weight is not null and (
            typed.weight_number between 1 and getvariable('max_weight')
            and typed.weight_number = floor(typed.weight_number)
        ) is not true
            then format(
                'weight "{}" is not a whole number from 1 to {:,}',
                typed.weight, getvariable('max_weight')
            )
        when lower(typed.omitted) not in ('below', 'unseen')
            then format('omitted "{}" is neither below nor unseen', typed.omitted)
    end as fault
from typed
inner join staged_matches as matches on typed.label = matches.spelling;

create temp table staged_rejects (
    kind varchar,
    id varchar,
    reader_id varchar,
    round varchar,
    reason varchar
);

create temp table staged_cases (
    case_id varchar,
    content_hash varchar,  -- of everything that its numbers depend on
    shape varchar,  -- the same for cases that differ only in their labels' names
    n_units bigint,
    n_rows bigint,
    n_rankings bigint,
    n_assumed bigint,  -- rankings that don't say what omitting a label means
    has_subsets boolean,
    is_linked_by_one boolean,
    bulk double,  -- roughly, the most terms that it can come to
    n_silent bigint,
    to_fit boolean
);
