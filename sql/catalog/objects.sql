-- The tables, views and macros in the schema $analysis, and whether each has the $signature.
-- Reads: duckdb_functions, duckdb_tables, duckdb_views

with objects as (
    select 'table' as kind, database_name, schema_name, table_name as name, null as comment
    from duckdb_tables()
    union all
    select 'view', database_name, schema_name, view_name, comment from duckdb_views()
    union all
    select 'macro', database_name, schema_name, function_name, comment from duckdb_functions()
)

select distinct kind, lower(name), ends_with(comment, $signature) is true
from objects
where database_name = current_database() and lower(schema_name) = $analysis
order by all
