-- The readers who agree least with the others.
-- Reads: marts/reader_agreement

select
    reader_id, n_cases, agreement,
    median(agreement) over () as usual,
    count(*) over () as n_readers
from {{ ref('marts/reader_agreement') }}
where n_cases >= 10
order by agreement, reader_id
limit 5
