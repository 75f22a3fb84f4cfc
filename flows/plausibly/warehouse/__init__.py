"""The DuckDB file. All SQL runs here, and nothing here imports Prefect or JAX."""
