select
    reader_id, n_cases, agreement,
    median(agreement) over () as usual,
    count(*) over () as n_readers
from (${views/reader_agreement})
where n_cases >= 10
order by agreement, reader_id
limit 5
