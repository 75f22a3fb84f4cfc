-- The table or view called $name, as schema.name or in the schema main, in any letter case.
-- Reads: duckdb_tables, duckdb_views

select database_name, schema_name, name, is_view, comment
from (
    select database_name, schema_name, table_name as name, false as is_view, comment
    from duckdb_tables()
    union all
    select database_name, schema_name, view_name, true, comment from duckdb_views()
)
where
    database_name = current_database()
    and lower(schema_name || '.' || name) in (lower($name), 'main.' || lower($name))
