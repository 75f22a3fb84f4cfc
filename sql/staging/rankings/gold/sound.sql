-- The sound gold labels of the cases that have rankings, as history keeps them.
-- Reads: {cases}, {matched}

select case_id, label from {{ matched }} semi join {{ cases }} using (case_id) where fault is null
