"""Running the files in sql/. Values go in as variables or quoted, never as bare text."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from plausibly.warehouse.connection import Connection

# A wheel has sql/ inside the package; a checkout has it at the top.
_PACKAGE = Path(__file__).resolve().parents[1]
SQL = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parents[1] / "sql"


def script(name: str, /, **pieces: str) -> str:
    """Return the file's text, with each `${piece}` filled by SQL that is already quoted."""
    text = (SQL / f"{name}.sql").read_text("utf-8")
    return re.sub(r"\$\{(\w+)\}", lambda found: pieces[found[1]], text)


def set_variables(connection: Connection, **values: object) -> None:
    """Give this connection's scripts values to read with `getvariable`."""
    for name, value in values.items():
        connection.execute(f"set variable {identifier(name)} = ?", [value])


def records(connection: Connection, query: str, *parameters: object) -> list[dict[str, Any]]:
    """Return a query's rows, each by column name."""
    result = connection.execute(query, parameters)
    names = [name for name, *_ in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def value(connection: Connection, query: str, *parameters: object) -> Any:  # noqa: ANN401
    """Return the one value of a query."""
    ((only,),) = connection.execute(query, parameters).fetchall()
    return only


def identifier(*parts: str) -> str:
    """Quote a name, or a dotted path of names."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(text: object) -> str:
    """Quote text, for statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def read_parquet(paths: Sequence[Path]) -> str:
    """Return SQL that reads these very files, whatever characters their paths hold."""
    files = ", ".join(literal(glob.escape(str(path))) for path in paths)
    return f"read_parquet([{files}], hive_partitioning = false)"
