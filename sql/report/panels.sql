-- How many readers who err independently each panel is worth.
-- Reads: summaries/estimates

select unnest(panels, recursive := true) from {{ ref('summaries/estimates') }}
