-- All the matches, as one unit. There is none if none was played.
-- Reads: {played}, {unplayed}

select
    md5(concat(
        $fingerprint,
        sum({{ digest('played::varchar') }}),
        '/',
        (select sum({{ digest('unplayed::varchar') }}) from {{ unplayed }} as unplayed)
    )) as content_hash,
    greatest(round(sum(wins + ties + losses)), 1)::bigint as size,
    count(*) as n_rows
from {{ played }} as played
having count(*) > 0
