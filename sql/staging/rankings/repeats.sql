-- The named readers who answered a case more than once, and so count as one over all their rounds.
-- Rankings that have a weight say themselves how much they count. A judge who was shown different
-- labels each time answered different questions.
-- Reads: {places}

with rankings as (
    select
        case_id, reader_id, omitted,
        bool_or(is_weighted) as is_weighted,
        sum(if(omitted = 'unseen', hash(label), 0)::hugeint) as shown
    from {{ places }}
    semi join (from {{ places }} where round is not null) using (case_id, reader_id)
    where fault is null
    group by case_id, reader_id, round, omitted
)

select case_id, reader_id, omitted, count(*) as n_rounds
from rankings
group by case_id, reader_id, omitted
having n_rounds > 1 and min(shown) = max(shown) and not bool_or(is_weighted)
