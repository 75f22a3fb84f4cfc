-- The cases that can show whether a reader is right: those with gold, or with a second reader.
-- Reads: _plausibly.gold, intermediate/first_choices

select case_id from {{ ref('intermediate/first_choices') }} group by case_id having sum(share * weight) > 1.5
union
select gold.case_id from _plausibly.gold where {{ held('gold') }}
