-- Each case, with a number that changes with its rows. Another DuckDB may give another.
-- Reads: {answers}, {matches}

select
    case_id,
    (sum(hash(hash(
        reader_id, round, matches.label, matches.fault, rank, weight, omitted
    ))) % 18446744073709551616)::ubigint as signature
from {{ answers }} as answers
inner join {{ matches }} as matches on answers.label = matches.spelling
group by case_id
