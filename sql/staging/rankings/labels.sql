-- The catalogue's labels.
-- Reads: {catalogue}

select label from {{ catalogue }}
