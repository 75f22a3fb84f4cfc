-- Of the cases just cleaned, those that the next run can take from history.
-- Reads: {cases}, {places}, {repeats}, {signatures}

from {{ signatures }}
inner join {{ cases }} using (case_id)
anti join {{ repeats }} using (case_id)
anti join (from {{ places }} where fault is not null) using (case_id)
