-- A model's units, each with whether it must be sampled.
-- Reads: {published}, {units}

select units.*, $full or units.content_hash is distinct from published.content_hash as changed
from {{ units }} as units
left join {{ published }} as published on {{ same(key, 'units', 'published') }}
