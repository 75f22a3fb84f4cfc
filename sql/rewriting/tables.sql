-- The tables of the $database, each with the path of its schema, its stored columns and its foreign keys.
-- Reads: duckdb_columns, duckdb_constraints, duckdb_schemas, duckdb_tables

with recursive paths as (
    select oid, [schema_name] as path from duckdb_schemas() where parent_schema_oid is null
    union all
    select child.oid, list_append(paths.path, child.schema_name)
    from duckdb_schemas() as child
    inner join paths on child.parent_schema_oid = paths.oid
)

select
    list_append(paths.path, tables.table_name) as path,
    (
        select list(column_name order by column_index)
        from duckdb_columns() as stored
        where stored.table_oid = tables.table_oid and not stored.is_generated
    ) as columns,
    (
        select coalesce(list((referenced_table, constraint_column_names, referenced_column_names)), [])
        from duckdb_constraints() as keys
        where keys.table_oid = tables.table_oid and keys.constraint_type = 'FOREIGN KEY'
    ) as foreign_keys
from duckdb_tables() as tables
inner join paths on tables.schema_oid = paths.oid
where tables.database_name = $database
