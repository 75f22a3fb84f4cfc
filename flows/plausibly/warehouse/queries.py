"""A user's own query. It may read any file and copy rows to one, but it changes no database."""

import re
from collections.abc import Iterator
from pathlib import Path

import duckdb

from plausibly.errors import FIRST_QUERY, InputError
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.faults import is_of_storage
from plausibly.warehouse.marts import marts
from plausibly.warehouse.sql import run, value

_WRAPPERS, _ENDINGS = ("explain", "analyze", "analyse", "("), ("commit", "end", "rollback", "abort")
_ONLY_READS = "`plausibly sql` only reads. Use `plausibly load` or a DuckDB client."


def ask(connection: Connection, query: str) -> tuple[list[str], list[tuple[object, ...]]]:
    """Return a query's column names and rows. Whatever is wrong with it is an `InputError`."""
    try:
        if not connection.extract_statements(query):
            raise InputError(f"The query is empty. Try: {FIRST_QUERY}")
        _refuse_writes(query)
        result = connection.execute(query)
        return [name for name, *_ in result.description], result.fetchall()
    except duckdb.Error as error:
        if is_of_storage(error):
            raise
        raise _explain(error) from error


def forbid_changes(connection: Connection) -> None:
    """Keep a connection from writing to what it attaches, and from aiming its logs at a file."""
    connection.execute("set allowed_configs = ?", [value(run(connection, "catalog/safe_settings"))])
    connection.execute("set lock_configuration = true")
    connection.execute("begin transaction read only")


def _refuse_writes(query: str) -> None:
    for words in _statements(query):
        plain = [word.lower() for word in words]
        # Ending the transaction would end its being read-only.
        if next((word for word in plain if word not in _WRAPPERS), "") in _ENDINGS:
            raise InputError(_ONLY_READS)
        if {"copy", "to"} <= {*plain} and plain[0] in ("copy", "explain", "prepare"):
            _refuse_target("".join(words[plain.index("to") + 1 :][:1]))


def _refuse_target(word: str) -> None:
    if not re.fullmatch(r"'(?:[^']|'')+'", word):
        raise InputError("`plausibly sql` copies only to a file in plain quotes, as in 'out.csv'.")
    path = Path(word[1:-1].replace("''", "'").removeprefix("file:")).expanduser()
    if any(map(_belongs_to_database, path.rglob("*") if path.is_dir() else [path.resolve()])):
        raise InputError(f"Copying to {path} would overwrite a database. Name another file.")


def _belongs_to_database(path: Path) -> bool:
    """Say whether the path is a DuckDB file, or the log or work folder of one."""
    beside = (
        part.with_suffix("") for part in [path, *path.parents] if part.suffix in (".wal", ".work")
    )
    return any(map(_is_database, (path, *beside)))


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


def _statements(query: str) -> Iterator[list[str]]:
    """Yield the words of each statement that are not in comments or brackets."""
    text, tokens = query.encode(), duckdb.tokenize(query)
    words: list[str] = []
    depth = 0
    for (start, kind), (end, _) in zip(tokens, [*tokens[1:], (len(text), None)], strict=True):
        word = text[start:end].decode().strip()
        depth += word == "("
        if word == ";":
            yield words
            words = []
        elif kind != duckdb.token_type.comment and (not depth or (word, depth) == ("(", 1)):
            words.append(word)
        depth -= word == ")"
    yield words


def _explain(error: duckdb.Error) -> InputError:
    missing = re.search(r'Table (?:Function )?with name "?(\w+)"? does not exist', str(error))
    if missing and (mart := marts().get(missing[1].lower())):
        return InputError(
            f"There is no {mart.kind} {mart.name} there yet. `plausibly run` makes it."
        )
    if re.search("read-only mode|configuration has been locked", str(error)):
        return InputError(_ONLY_READS)
    return InputError(str(error))
