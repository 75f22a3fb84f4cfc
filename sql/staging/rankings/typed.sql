-- One part of the answers of the cases that are not `kept`.
-- They come with the catalogue's labels, numbers for text, and each row's fault.
-- Reads: {answers}, {kept}, {matches}

select
    given.case_id,
    given.reader_id,
    given.round,
    coalesce(matches.label, given.label) as label,
    try_cast(given.rank as double) as rank_number,
    try_cast(given.weight as double) as weight_number,
    lower(given.omitted) as omitted,
    case
        when given.case_id is null then 'case_id is blank'
        when matches.fault is not null then matches.fault
        when isfinite(rank_number) is not true then format('rank "{}" is not a finite number', given.rank)
        when
            given.weight is not null
            and (weight_number between 1 and $max_weight and weight_number = floor(weight_number)) is not true
            then format('weight "{}" is not a whole number from 1 to {:,}', given.weight, $max_weight)
        when lower(given.omitted) not in ('below', 'unseen')
            then format('omitted "{}" is neither below nor unseen', given.omitted)
    end as fault
from {{ answers }} as given
inner join {{ matches }} as matches on given.label = matches.spelling
{% if kept %}anti join {{ kept }} as kept on given.case_id = kept.case_id{% endif %}
where {{ in_part('given.case_id') }}
