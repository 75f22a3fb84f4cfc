-- Postgres: what the schema $1 holds. A table is ours if it has the constraint $2 or, in its comment, $3.
-- Reads: pg_class, pg_constraint, pg_namespace, pg_publication_tables

select
    relname::text as name,
    relkind = 'r' and (mark.oid is not null or strpos(obj_description(pg_class.oid, 'pg_class'), $3) > 0) is true
        as is_ours,
    mark.oid is null and pg_has_role(relowner, 'usage') as needs_mark,
    case when relkind = 'r' and relreplident != 'f' then
        pg_get_replica_identity_index(pg_class.oid) is null
        and relname in (select tablename from pg_publication_tables where schemaname = $1)
    else false end as needs_identity
from pg_class
inner join pg_namespace on relnamespace = pg_namespace.oid
left join pg_constraint as mark on conrelid = pg_class.oid and conname = $2
where nspname = $1
