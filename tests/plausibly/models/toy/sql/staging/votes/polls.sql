-- One unit per question. Its hash takes in that of what is learned.
-- Reads: {ballots}, {electorate}

select
    question,
    md5(concat($fingerprint, electorate.content_hash, sum({{ digest('choice') }}))) as content_hash,
    count(*) as n_rows
from {{ ballots }}
cross join {{ electorate }} as electorate
group by question, electorate.content_hash
