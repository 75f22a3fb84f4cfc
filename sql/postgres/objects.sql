-- Postgres: what the schema $1 holds, and whether each has the constraint $2 or, in its comment, $3.
-- Reads: pg_class, pg_constraint, pg_namespace, pg_publication_tables

select
    relname::text as name,
    relkind = 'r' as is_table,
    exists (select from pg_constraint where conrelid = pg_class.oid and conname = $2) as is_marked,
    strpos(coalesce(obj_description(pg_class.oid, 'pg_class'), ''), $3) > 0 as is_signed,
    col_description(pg_class.oid, 1) as first_comment,
    pg_has_role(relowner, 'usage') as may_alter,
    case when relkind = 'r' and relreplident != 'f' then
        pg_get_replica_identity_index(pg_class.oid) is null
        and relname in (select tablename from pg_publication_tables where schemaname = $1)
    else false end as needs_identity
from pg_class
inner join pg_namespace on relnamespace = pg_namespace.oid
where nspname = $1
