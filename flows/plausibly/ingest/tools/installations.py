"""Exports of separate installations, each of which numbers its own users and tasks from 1."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import polars as pl

from plausibly.ingest.parts import Part
from plausibly.ingest.reading import Reading

# A few tasks with the same text are chance. This share of them is one set, labelled twice.
_SHARED = 0.2


def kept_apart(parts: Sequence[Part], reading: Reading) -> list[Part]:
    """Give each installation's users names of their own, and match its tasks by their content."""
    marked = {n: part.frame for n, part in enumerate(parts) if "content" in part.frame}
    if len(marked) < 2:
        return [*parts]
    key = reading.table.unit[0]
    names = {*reading.table.unit} | {"label"} & {*reading.table.answer}
    rows = pl.concat(
        frame.select(pl.col(*names, "content", "stamp").cast(pl.String), file=n)
        for n, frame in marked.items()
    )
    # Files that share a stamp are exports of one project, which is known by the first of them.
    first = pl.when(pl.col("stamp").is_not_null()).then(pl.col("file").min().over("stamp"))
    rows = rows.with_columns(project=first).with_columns(
        project=pl.col("project").min().over("file").fill_null(pl.col("file"))
    )
    projects = dict(rows.select("file", "project").unique().rows())
    # Projects with other labels put other questions to what may be the same data.
    is_one_question = "label" not in rows or _overlap(rows, ["label"])
    ids = [key, "content"] if is_one_question and key not in reading.column else [key]
    has_own_tasks = key not in reading.column and _overlap(rows, ids) and _ids_disagree(rows, key)
    has_own_users = "reader_id" in rows and "reader_id" not in reading.column
    has_own_users = has_own_users and _overlap(rows.filter(_is_number()), ids, "reader_id", "round")
    stems = [PurePosixPath(part.origin).stem for part in parts]
    files = stems if len({*stems}) == len(stems) else [part.origin for part in parts]

    def renamed(part: Part, project: int) -> Part:
        frame, notes = part.frame, [*part.notes]
        if has_own_tasks:
            columns = {key, "case_id"} - {*reading.column}
            frame = frame.with_columns(
                pl.when(pl.col(name).is_not_null()).then(pl.coalesce("content", name)).alias(name)
                for name in columns
            )
            notes.append(
                "The files number their tasks differently, so tasks are matched by their data. "
                f"--column {key}=id keeps the numbers."
            )
        if has_own_users:
            user = pl.col("reader_id").cast(pl.String)
            user = pl.when(_is_number()).then(f"{files[project]}/" + user).otherwise(user)
            frame = frame.with_columns(reader_id=user.cast(frame["reader_id"].dtype))
            notes.append(
                "The files come from separate projects, in which one number may be different "
                "people, so readers are called FILE/NUMBER."
            )
        return replace(part, frame=frame, notes=notes)

    return [renamed(part, projects[n]) if n in projects else part for n, part in enumerate(parts)]


def _is_number() -> pl.Expr:
    """An email address is the same person's in every installation."""
    return pl.col("reader_id").cast(pl.String).str.contains(r"^\d+$")


def _overlap(rows: pl.DataFrame, ids: Sequence[str], *others: str) -> bool:
    """Whether many rows are in several projects, by any one of the ids together with the others."""
    shares = rows.select(
        (pl.col("project").n_unique().over(id_, *others) > 1).mean().alias(id_) for id_ in ids
    )
    return any((share or 0) > _SHARED for share in shares.row(0))


def _ids_disagree(rows: pl.DataFrame, key: str) -> bool:
    """Whether an id has other content in another project, or some content another id."""
    tests = (
        pl.col(one).n_unique().over(other)
        > pl.col(one).n_unique().over(other, "project").max().over(other)
        for one, other in ((key, "content"), ("content", key))
    )
    return bool(rows.select(pl.any_horizontal(tests).any()).item())
