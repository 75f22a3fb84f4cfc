"""The files in sql/, each a Jinja template of one statement.

A file gets SQL through Jinja, and values as bound parameters. Which is which goes by type: only
`Sql` and `Relation` reach a template, so a user's text can't. Beside the macros of expressions.sql,
every file can call:

- `ref(file)` for another file's query, and `mart(name)` for a result view's;
- `published(table)` for the rows of a history table that hold, and
  `published(table, details, *key)` for the rows of `details` that belong to them;
- `run_id()` for the run that all these mean: the latest published one, or else the run `at`.
"""

import glob
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FunctionLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from plausibly.warehouse.connection import Connection

# A wheel has sql/ inside the package; a checkout has it at the top.
_PACKAGE = Path(__file__).resolve().parents[1]
SQL = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parents[1] / "sql"

# A label is clear from this certainty on.
CLEAR = 0.9


class Sql(str):
    """Text that is safe to put in a statement."""


@dataclass(frozen=True)
class Relation:
    """Something to select from, and the values of the parameters in it."""

    sql: str
    parameters: Mapping[str, object] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.sql


class Header(NamedTuple):
    """The comment that a file begins with."""

    summary: str  # its first line
    facts: dict[str, str]  # from lines such as "-- Exported: no"
    columns: dict[str, str]  # from indented lines such as "--   name (key): Its meaning."
    key: list[str]  # the columns that are marked so


def query(file: str, /, **arguments: object) -> Relation:
    """Return a file's query, to be read by another. Nothing runs yet."""
    text, parameters = render(file, **arguments)
    return Relation(f"(\n{text})", parameters)


def run(connection: Connection, file: str, /, **arguments: object) -> Connection:
    """Execute a file."""
    return execute(connection, *render(file, **arguments))


def execute(connection: Connection, text: str, parameters: Mapping[str, object]) -> Connection:
    """Execute one statement, with those of the parameters that it has."""
    (statement,) = connection.extract_statements(text)
    return connection.execute(statement, {n: parameters[n] for n in statement.named_parameters})


def is_empty(connection: Connection, rows: Sql | Relation) -> bool:
    """Return whether a table or relation has no rows, without reading it all."""
    parameters = rows.parameters if isinstance(rows, Relation) else {}
    return not execute(connection, f"from {rows} limit 1", parameters).fetchall()


def render(file: str, /, **arguments: object) -> tuple[str, dict[str, object]]:
    """Return a file's statement, and the values to bind to it."""
    pieces: dict[str, object] = {"analysis": Sql("$analysis"), "at": None}
    parameters: dict[str, object] = {}
    for name, argument in arguments.items():
        parts = list(_parts(argument))
        for relation in (part for part in parts if isinstance(part, Relation)):
            parameters |= relation.parameters
        if all(isinstance(part, Sql | Relation | None) for part in parts):
            pieces[name] = argument
    return _environment().get_template(file).render(pieces), parameters | arguments


def source(file: str) -> str:
    """Return a file's text."""
    return (SQL / f"{file}.sql").read_text("utf-8")


@cache
def header(file: str) -> Header:
    """Read a file's header."""
    summary, _, rest = source(file).partition("\n\n")[0].partition("\n")
    columns = re.findall(r"^--   (\w+)( \(key\))?: (.+)$", rest, re.MULTILINE)
    return Header(
        summary.removeprefix("-- "),
        facts=dict(re.findall(r"^-- (\w+): (.+)$", rest, re.MULTILINE)),
        columns={name: meaning for name, _, meaning in columns},
        key=[name for name, is_key, _ in columns if is_key],
    )


def records(result: Connection) -> list[dict[str, Any]]:
    """Return the rows of the statement just executed, each by column name."""
    names = [name for name, *_ in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def value(result: Connection) -> Any:  # noqa: ANN401
    """Return the one value of the statement just executed."""
    ((only,),) = result.fetchall()
    return only


def identifier(*parts: str) -> Sql:
    """Quote a name, or a dotted path of names."""
    return Sql(".".join('"' + part.replace('"', '""') + '"' for part in parts))


def identifiers(names: Iterable[str]) -> list[Sql]:
    """Quote each name."""
    return [identifier(name) for name in names]


def literal(text: object) -> Sql:
    """Quote text, for statements that take no parameters."""
    return Sql("'" + str(text).replace("'", "''") + "'")


def read_parquet(paths: Sequence[Path]) -> Sql:
    """Return SQL that reads these very files, whatever characters their paths hold."""
    files = ", ".join(literal(glob.escape(str(path))) for path in paths)
    return Sql(f"read_parquet([{files}], hive_partitioning = false)")


def _parts(argument: object) -> Iterable[object]:
    if isinstance(argument, dict):
        return [*argument, *argument.values()]
    return argument if isinstance(argument, list | tuple) else [argument]


@cache
def _environment() -> Environment:
    environment = Environment(loader=FunctionLoader(source), undefined=StrictUndefined)
    macros = vars(environment.get_template("expressions").module)

    @pass_context
    def ref(context: Context, file: str, **pieces: object) -> str:
        return f"(\n{environment.get_template(file).render(context.get_all() | pieces)})"

    @pass_context
    def run_id(context: Context) -> str:
        return ref(context, f"intermediate/{'kept' if context['at'] else 'latest'}_run")

    @pass_context
    def published(context: Context, table: str, details: str | None = None, *key: str) -> str:
        file = "history/held_details" if details else "history/held"
        return ref(context, file, table=table, details=details, key=key)

    @pass_context
    def mart(context: Context, name: str, **pieces: str) -> str:
        return ref(context, "intermediate/view", name=name, **pieces)

    functions = {call.__name__: call for call in (ref, run_id, published, mart, header)}
    environment.globals |= macros | functions | {"clear": CLEAR}
    return environment
