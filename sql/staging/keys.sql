-- The keys of the units that some rows name.
-- Reads: {rows}

select distinct {{ key | join(', ') }} from {{ rows }}
