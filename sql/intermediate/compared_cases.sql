-- The cases that can show whether a reader is right: those with gold, or with a second reader.
-- Reads: _plausibly.gold, _plausibly.rankings

select rankings.case_id
from _plausibly.rankings
where {{ held('rankings') }} and rankings.place = 1
group by rankings.case_id
having not {{ is_alone('rankings') }}
union
select gold.case_id from _plausibly.gold where {{ held('gold') }}
