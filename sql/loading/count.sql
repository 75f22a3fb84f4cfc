-- How many stored units go.
-- Reads: loading/going

select count(distinct unit) from {{ ref('loading/going') }}
