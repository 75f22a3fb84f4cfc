-- One unit per question. Its hash takes in that of what is learned.
-- Reads: {ballots}, {electorate}

select
    question,
    md5(concat($fingerprint, electorate.content_hash, sum({{ digest('choice') }}))) as content_hash,
    1 as size, count(*) as n_rows, '' as shape, 0 as bulk
from {{ ballots }}
cross join {{ electorate }} as electorate
group by question, electorate.content_hash
