-- The cases that can show whether a reader is right: those with gold, or with a second reader.
-- Reads: _plausibly.gold, _plausibly.rankings

select case_id from {{ published('rankings') }} where place = 1 group by case_id having not {{ is_alone() }}
union
select case_id from {{ published('gold') }}
