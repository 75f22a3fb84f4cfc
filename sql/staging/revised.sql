-- A history table as it will be: the rows just staged, and the published ones of the `kept` units.
-- Reads: {before}, {kept}, {rows}

from {{ rows }}
union all by name
select * exclude (since_run) from {{ before }} semi join {{ kept }} using ({{ column }})
