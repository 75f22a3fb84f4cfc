-- The most certain of the new labels.
-- Reads: {changes}

from {{ changes }}
where old_label != new_label
order by kind, new_certainty desc, id
limit 10
