"""The options that a table of ratings needs, and the signs that a load has others than those."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import folded, is_chosen, unless_missing
from plausibly.ingest.formats.records import decoded, follow_paths
from plausibly.ingest.formats.table import Table
from plausibly.ingest.guesses import content_of_numbers
from plausibly.ingest.headers import called
from plausibly.ingest.reading import Changes, Reading
from plausibly.ingest.roles import ENOUGH_ROWS
from plausibly.ingest.rubrics.columns import (
    RATING,
    USUAL_HEADERS,
    are_criteria,
    are_readers,
    plain_name,
    reader_and_question,
)
from plausibly.ingest.rubrics.ids import Rubric
from plausibly.ingest.sample import LABEL, names_an_id, sample_of
from plausibly.ingest.scales import is_a_scale, number_in
from plausibly.ingest.tables import RATINGS
from plausibly.ingest.trials import last_key
from plausibly.wording import listed, quoted


def guess_ratings(table: Table, reading: Reading) -> Changes:
    """Return the layout that a table's ratings have, and the headers of their ids, or nothing."""
    return _changes(_rubric_of(table, reading))


def as_ratings(table: Table, reading: Reading) -> Changes:
    """Return how to read as ratings a table that was to be rankings, if it plainly holds those."""
    if reading.higher_is_better or reading.column.get("label") or called("rank", table.headers):
        return {}
    start = {"table": RATINGS} | ({"layout": "wide", "use": reading.use} if reading.use else {})
    rubric = _rubric_of(table, reading.changed(start))
    return start | _changes(rubric) if _holds_only_ratings(rubric) else {}


def question_columns(cells: Cells, table: Table, ratings: pl.DataFrame) -> None:
    """Stop or warn if the columns that a load took by their headers are not the likeliest."""
    reading, used = cells.reading, cells.headers
    if "question" in used and "question" not in reading.column and "question" in reading.columns:
        _refuse_prompts(cells, ratings)
    if not cells.ignored:
        return
    rubric = Rubric(table, reading)
    found = {name: headers for name, headers in rubric.ids.items() if name not in reading.column}
    own = (used["case_id"],) if "case_id" in used and "case_id" in found else ()
    case = found.get("case_id", own)
    is_other_case = own and not rubric.n(own) == rubric.n(case) == rubric.n(own, case)
    if is_other_case or "question" in found.keys() - used.keys():
        cells.stop(
            f"{cells.name} seems misread, since other columns tell its rows apart: "
            f"{listed(cells.ignored, 40)}. Name the right ones with --column case_id=HEADER, "
            "joining several with commas, and --column question=HEADER.",
            column=rubric.options,
        )
    if "reader_id" in found.keys() - used.keys():
        message = f"the readers are anonymous, but {listed(found['reader_id'])} may name them."
        cells.doubt(f"{cells.name}: {message}", column=rubric.options)
    elif "layout" in (changes := _changes(rubric)) and rubric.rated:
        others = [column.header for column in rubric.rated if column.header in cells.ignored]
        cells.doubt(f"{cells.name}: {listed(others)} may hold ratings too.", **changes)


def _refuse_prompts(cells: Cells, ratings: pl.DataFrame) -> None:
    has_one_each = ratings.n_unique(["case_id", "question"]) == ratings["case_id"].n_unique()
    if has_one_each and ratings["question"].n_unique() >= ENOUGH_ROWS:
        cells.stop(
            f"{cells.name}: each case has just one {quoted(cells.headers['question'])}, which "
            "seems to be part of it, and no criterion. --column question= ignores it.",
            column={"question": ""},
        )


def _rubric_of(table: Table, reading: Reading) -> Rubric:
    """If no plain column holds ratings, look into the one column of objects that does."""

    def through(path: str, table: Table) -> Rubric:
        return Rubric(follow_paths(table, replace(reading, use=[path])), reading, path)

    rubric = Rubric(table, reading)
    nested = [] if rubric.rated or reading.use else _paths(table, reading)
    paths = [path for path in nested if through(path, table.shortened()).rated]
    return through(paths[0], table) if len(paths) == 1 else rubric


def _paths(table: Table, reading: Reading) -> list[str]:
    """Return the path to all the keys of each column of objects, or of lists of them."""
    paths = []
    for column in sample_of(table, reading):
        value = decoded(column.texts[0]) if column.texts else None
        item = value[0] if value and isinstance(value, list) else value
        if isinstance(item, dict) and "meta" not in column.header.lower():
            paths.append(f"{column.header}{'[]' * isinstance(value, list)}.*")
    return paths


def _changes(rubric: Rubric) -> dict[str, Any]:
    """Return the options that read a table, or none if two layouts would."""
    ids, reading = rubric.ids, rubric.reading
    if (changes := _arrangement(rubric)) is None:
        return {}
    column = rubric.options | changes.get("column", {})
    after = reading.changed({"layout": changes["layout"]}) if "layout" in changes else reading
    if "question" not in ids and called("question", rubric.table.headers):
        column["question"] = ""
    known = (*after.columns, *after.kind.further)
    changes["column"] = {n: h for n, h in column.items() if n in known and not called(n, [h])}
    if after.layout.is_wide and rubric.path:
        rated = [column.header for column in rubric.rated]
        inner = [header for header in rubric.table.headers if header.startswith(rubric.path[:-1])]
        changes["use"] = [rubric.path] if rated == inner else rated
    reader = ids.get("reader_id")
    if "case_id" not in ids and not reading.case and reader and not rubric.recurs(reader):
        changes["case"] = PurePath(rubric.table.name).name.partition(".")[0]  # it is a survey
    return changes


def _arrangement(rubric: Rubric) -> dict[str, Any] | None:
    """Return the layout and the column of the answers, as far as the options leave those open."""
    rated, ids = [column.header for column in rubric.rated], rubric.ids
    if not rated and len(rubric.tags) == 1 and not rubric.given.keys() & {"rating", "label"}:
        return {"layout": "tags", "column": {"label": rubric.tags[0].header}}
    if rubric.reading.layout.reshape or not rated:
        return {}
    names = {header: plain_name(header) for header in rated}
    usual = [h for h in rated if RATING.search(names[h]) or names[h] in USUAL_HEADERS["rating"]]
    others = [header for header in rated if header not in usual and "confiden" not in names[header]]
    if "question" in ids and len(usual or rated) == 1:
        return {"column": {"rating": (usual or rated)[0]}}
    if len(usual) == 1 and not others:
        return {"column": {"rating": usual[0]}}
    if "reader_id" not in ids and ("question" in ids or are_readers(rated)):
        return {"layout": "readers"}
    is_shared = "reader_id" in ids or ("case_id" in ids and rubric.recurs(ids["case_id"]))
    are_questions = is_shared or are_criteria(rated) or len(rated) == 1
    return {"layout": "wide"} if are_questions and "question" not in ids else None


def _holds_only_ratings(rubric: Rubric) -> bool:
    """Whether a table can hold no labels, ranks or counts of votes."""
    if not (rated := {column.header: column for column in rubric.rated}):
        return False
    words = [c.header for c in rubric.filled if c.header not in rated and c.length <= 30]
    named = [header for header in words if LABEL.search(header) and not names_an_id(header)]
    if named and {*named} != {*rubric.ids.get("question", ())}:
        return False
    labels = [h for h in rated if LABEL.search(last_key(h)) and not RATING.search(plain_name(h))]
    if rubric.path and not (RATING.search(rubric.path.rstrip("[].*")) or are_criteria([*rated])):
        return False
    if len(labels) == 1 or (len(rated) == 1 and "question" in rubric.ids):
        # Several questions whose answers share one scale are a rubric.
        points = pl.Series([*{*rated[(labels or [*rated])[0]].texts}])
        is_scale = (len(points) > 3 and is_a_scale(points)) or are_criteria([*rated])
        return is_scale and "question" in rubric.ids
    if len(rated) == 1:  # and not the score of a label that another column names
        is_whole = len(rubric.ids.get("case_id", ())) == 1 or "segment" in rubric.options
        return are_criteria([*rated]) and is_whole
    return bool(rubric.path or reader_and_question([*rated])) or _is_a_rubric(rubric)


def _is_a_rubric(rubric: Rubric) -> bool:
    """Whether several columns of numbers, marks or words are ratings."""
    headers = [column.header for column in rubric.rated]
    is_named, has_readers = are_criteria(headers), are_readers(headers)
    texts = pl.DataFrame({str(at): column.cells for at, column in enumerate(rubric.rated)})
    texts = texts.select(unless_missing(name).alias(name) for name in texts.columns)
    read = texts.select(pl.coalesce(number_in(n), is_chosen(n)).alias(n) for n in texts.columns)
    if 2 * sum(read.count().row(0)) < sum(texts.count().row(0)):
        words = pl.concat(texts).drop_nulls().to_frame("text").filter(is_chosen("text").is_null())
        return is_named or words.select(folded("text")).n_unique() > 2
    cells = read.to_numpy()
    values, sums = np.unique(cells[~np.isnan(cells)]), np.nansum(cells, axis=1)
    if {*values} <= {0, 1}:
        is_mostly_empty = len(sums) >= ENOUGH_ROWS and (sums == 0).mean() > 0.5
        return not has_readers and (is_mostly_empty or is_named)
    if content_of_numbers([column.cells for column in rubric.rated]) == "ranks":
        return is_named and not (read.min_horizontal() == 1).all()
    is_coarse = is_a_scale(pl.Series(values).cast(pl.String)) and not (2 * values % 1).any()
    if is_named or not is_coarse or "reader_id" in rubric.ids:
        return is_named or is_coarse
    if not has_readers:  # a row of votes has zeros, or a fixed total
        return len(sums) >= ENOUGH_ROWS and bool(values[0]) and len({*sums}) > 1
    # Readers who differ give neighbouring ratings, but any of the codes of classes.
    others = cells, np.roll(cells, len(cells) // 2, axis=0)
    gaps = [np.abs(cells[:, 1:] - other[:, :-1]) for other in others]
    near, by_chance = (gap[gap > 0].sum() / max((gap > 0).sum(), 1) for gap in gaps)
    return len(sums) >= ENOUGH_ROWS and bool(near < 0.85 * by_chance)
