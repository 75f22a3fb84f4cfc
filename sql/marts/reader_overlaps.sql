-- One row per pair of named readers with gold in common, both ways round: how often they are wrong together.
-- Reads: intermediate/mistakes
--   reader_id (key): A reader.
--   other_id (key): Another.
--   n_gold: Cases with gold that both ranked, or scores from trusted readers that both rated.
--   both_wrong: Those on which both are wrong. A rating is wrong if it is off by over a quarter of the scale, leniency aside.
--   expected: How many that would be by chance, if each were wrong as often there.
--   source (key): What they read: rankings or ratings.

with mistakes as {{ ref('intermediate/mistakes') }}

select
    source,
    own.reader_id,
    other.reader_id as other_id,
    count(*) as n_gold,
    sum(own.wrong * other.wrong) as both_wrong,
    sum(own.wrong) * avg(other.wrong) as expected
from mistakes as own
inner join mistakes as other using (source, id)
where own.reader_id != other.reader_id
group by source, own.reader_id, other.reader_id
