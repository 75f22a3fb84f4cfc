"""A team's ETL that adds the day's rankings, and calls Plausibly with its own connection open.

python deployments/etl.py warehouse.duckdb docs/example/rankings.csv
"""

import sys

# This comes before Prefect, because it turns Prefect's telemetry off as that loads.
from plausibly import refresh  # isort: skip

import duckdb
from prefect import flow


@flow(name="rankings-etl")
def etl(db: str, new_rankings: str) -> int:
    """Return how many cases are in doubt once the file's rankings are in."""
    with duckdb.connect(db) as connection:
        connection.execute(
            "create temp table new as from read_csv(?, all_varchar = true)", [new_rankings]
        )
        connection.execute("""
            begin;
            create table if not exists rankings as from new limit 0;
            delete from rankings where (case_id, reader_id) in (select case_id, reader_id from new);
            insert into rankings by name from new;
            commit
        """)
        refresh(db, reliability=3)
        return len(connection.execute("from review_queue where kind = 'case'").fetchall())


if __name__ == "__main__":
    print("Cases in doubt:", etl(*sys.argv[1:]))
