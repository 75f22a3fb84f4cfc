-- Postgres: the foreign keys that point at the table $1, and whether we see all the rows of each.
-- Reads: pg_attribute, pg_class, pg_constraint, pg_namespace, unnest

select
    nspname::text,
    relname::text,
    array_agg(referring.attname::text order by pair.place),
    array_agg(referred.attname::text order by pair.place),
    bool_and(
        has_schema_privilege(relnamespace, 'usage')
        and has_column_privilege(conrelid, referring.attnum, 'select')
        and not row_security_active(conrelid)
    )
from pg_constraint
inner join pg_class on conrelid = pg_class.oid
inner join pg_namespace on relnamespace = pg_namespace.oid
cross join unnest(conkey, confkey) with ordinality as pair (referring, referred, place)
inner join pg_attribute as referring on (referring.attrelid, referring.attnum) = (conrelid, pair.referring)
inner join pg_attribute as referred on (referred.attrelid, referred.attnum) = (confrelid, pair.referred)
where confrelid = $1::regclass and conparentid = 0
group by pg_constraint.oid, nspname, relname
