-- Postgres: the columns of the table $1, and whether the server fills each by itself.
-- Reads: pg_attribute

select attname::text, atthasdef or attidentity != ''
from pg_attribute
where attrelid = $1::regclass and attnum > 0 and not attisdropped
