-- One row, which counts the matches, and what the limits apply to.
-- Reads: _plausibly.tournaments, {played}, {typed}, {unplayed}

with entries as (select distinct board, unnest([label_a, label_b]) as label from {{ played }}),

boards as (select count(*) as n_labels from entries where board is not null group by board)

select
    (select coalesce(sum(n_rows), 0) from {{ played }}) as played,
    (select count(*) from {{ played }} where is_trusted) as trusted,
    (select coalesce(sum(n_rows), 0) from {{ played }} where played_on is null) as undated,
    exists (from {{ typed }} where has_time and winner is not null) as has_times,
    (select count(*) from {{ unplayed }}) as unplayed,
    (select coalesce(sum(n_rows), 0) from {{ published('tournaments') }}) as published,
    (select count(distinct label) from entries) as labels,
    count(*) as boards,
    coalesce(sum(n_labels * n_labels), 0) as squares
from boards
