-- Every label that a reader could give.
-- Reads: _plausibly.catalogue, marts/label_quality

select label from {{ published('catalogue') }}
union
select label from {{ mart('label_quality') }}
order by label
