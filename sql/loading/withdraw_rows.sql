-- Remove the stored rows of some units.
-- Reads: {incoming}, {table}

delete from {{ table }} as stored
where exists (from {{ incoming }} as incoming where {{ same_unit(unit) }})
