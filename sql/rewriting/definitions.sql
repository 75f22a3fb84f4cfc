-- Everything that the current database defines, for comparing it with a copy. The text of a query
-- is left out, as DuckDB does not always write one back in the same order.
-- Reads: duckdb_columns, duckdb_functions, duckdb_indexes, duckdb_schemas, duckdb_sequences
-- Reads: duckdb_tables, duckdb_triggers, duckdb_types, duckdb_views

select * exclude (database_name)
from (
    select database_name, schema_name as name, '' as definition, comment from duckdb_schemas()
    union all
    select database_name, table_name, sql, comment from duckdb_tables()
    union all
    select database_name, view_name, 'view', comment from duckdb_views() where not internal
    union all
    select database_name, table_name, column_name, comment from duckdb_columns() where comment is not null
    union all
    select database_name, index_name, sql, comment from duckdb_indexes()
    union all
    select database_name, sequence_name, sql, comment from duckdb_sequences()
    union all
    select database_name, type_name, labels::varchar, comment from duckdb_types() where not internal
    union all
    select database_name, function_name, function_type, comment from duckdb_functions() where not internal
    union all
    select database_name, trigger_name, sql, comment from duckdb_triggers()
)
where database_name = current_database()
