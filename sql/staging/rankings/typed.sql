-- One part of the answers, with the catalogue's labels, numbers for text, and each row's fault.
-- Reads: {answers}, {matches}

with typed as (
    select
        given.*,
        try_cast(given.rank as double) as rank_number,
        try_cast(given.weight as double) as weight_number
    from {{ answers }} as given
    where {{ in_part('case_id') }}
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
            typed.weight_number between 1 and $max_weight
            and typed.weight_number = floor(typed.weight_number)
        ) is not true
            then format(
                'weight "{}" is not a whole number from 1 to {:,}',
                typed.weight, $max_weight
            )
        when lower(typed.omitted) not in ('below', 'unseen')
            then format('omitted "{}" is neither below nor unseen', typed.omitted)
    end as fault
from typed
inner join {{ matches }} as matches on typed.label = matches.spelling
