-- The settings that a user's own query may change: those that name no file to write.
-- Reads: duckdb_settings

select list(name)
from duckdb_settings()
where
    name in ('search_path', 'file_search_path')
    or not regexp_matches(name, 'path|director|log|profil|allowed_configs|lock_configuration')
