-- Which readers stand apart from the others?
-- Reads: reader_agreement

select reader_id, n_cases, agreement, agreement - median(agreement) over () as from_median
from reader_agreement
where n_cases >= 10
order by agreement
