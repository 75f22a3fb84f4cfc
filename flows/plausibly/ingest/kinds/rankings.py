"""From a file's cells to rankings: which rows make each, and the case that it belongs to."""

from dataclasses import replace

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest import checks
from plausibly.ingest.ambiguities import absent, is_a_study, question
from plausibly.ingest.cells import Cells, part_of_id
from plausibly.ingest.guesses import guess_layout
from plausibly.ingest.headers import SCORES, Columns, called
from plausibly.ingest.kinds import segments
from plausibly.ingest.lists import split_labels
from plausibly.ingest.parts import MADE_UP
from plausibly.ingest.protocol import Kind, Layout
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.ingest.rubrics.guesses import as_ratings
from plausibly.ingest.tables import MATCHES, MAX_WEIGHT, RANKINGS
from plausibly.wording import quoted

_UNIT = RANKINGS.unit


def _check(cells: Cells) -> pl.DataFrame:
    """Return a file's checked rankings, with what it left unsaid filled in."""
    reading = cells.reading
    case = (reading.case or cells.file.stem).strip() or "case"
    defaults = {"case_id": case, "rank": "1"}
    lacked = (name for name in defaults if name not in cells.frame)
    filled = cells.frame.with_columns(pl.lit(defaults[n], pl.Categorical).alias(n) for n in lacked)
    frame = _numbered(cells, _typed(replace(cells, frame=filled)))
    frame = _with_lists(cells, frame) if reading.layout.has_lists else frame
    question(cells, frame)
    _explain_defaults(cells, case)
    frame = segments.set_aside(cells, frame)
    if "case_id" in (cells.headers if cells.table else cells.frame):
        return frame
    if reading.layout.has_a_row_a_case:  # pooled, a row's number goes into its round
        return frame.with_columns(made_up=pl.lit("name" if reading.case else "row", MADE_UP))
    return frame if reading.case else frame.with_columns(made_up=pl.lit("name", MADE_UP))


def settle(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Given the answers of all files, keep each ranking apart, and apply the options."""
    round_ = pl.col("round").cast(pl.String)
    has_a_row_each = bool(reading.layout.reshape or reading.ordered)
    if has_a_row_each or not rows["own_case"].all():
        # A reader's further rows are further rankings. So are their rows in another file, unless
        # the files name their cases, and so are parts of one long table.
        is_apart = ~pl.col("own_case") | has_a_row_each
        repeat = pl.struct(pl.when(is_apart).then("file"), "ranking").rank("dense").over(_UNIT)
        further = pl.concat_str(round_, pl.format("({})", repeat), separator=" ", ignore_nulls=True)
        rows = rows.with_columns(round=pl.when(repeat > 1).then(further).otherwise(round_))
    if reading.case or reading.layout.is_comparison:
        # These rounds answer different prompts. A weight keeps a run from taking them for repeats.
        is_pooled = bool(reading.case) and rows["case_id"].n_unique() > 1
        is_apart = pl.when("own_case").then(is_pooled).otherwise(reading.layout.is_comparison)
        whole = pl.when(is_apart & pl.col("reader_id").is_not_null()).then(1)
        rows = rows.with_columns(weight=pl.coalesce("weight", whole))
    if reading.case:
        parts = round_, part_of_id(pl.col("case_id").cast(pl.String))
        pooled = pl.concat_str(parts, separator="/", ignore_nulls=True)
        rows = rows.with_columns(
            round=pl.when("own_case").then(pooled).otherwise(round_),
            case_id=pl.lit(reading.case.strip(), pl.Categorical),
        )
    if reading.higher_is_better:
        place = pl.col("rank").rank("dense", descending=True).over(_UNIT)
        rows = rows.with_columns(place.cast(pl.Float64))
    if omitted := reading.omitted or ("unseen" if reading.layout.is_comparison else None):
        own = pl.col("omitted").cast(pl.String)
        said = [own, own.max().over(_UNIT)] if rows["omitted"].count() else []
        rows = rows.with_columns(omitted=pl.coalesce(*said, pl.lit(omitted)))
    return rows.drop("ranking", "own_case")


def _typed(cells: Cells) -> pl.DataFrame:
    """A column has few values for its rows, so each is checked and converted only once."""
    frame, rank, omitted = checks.completed(cells), checks.number("rank"), pl.col("omitted")
    omitted = omitted.str.to_lowercase()
    faults = [
        *checks.rounded_ids(cells),
        *checks.any_number(cells, "rank", rank.is_finite(), "Use 1 for the best label"),
        *checks.whole_number(cells, "weight", 1, MAX_WEIGHT, "Give the number of readers"),
        checks.unless(
            "omitted", omitted.is_in(["below", "unseen"]), "is unknown. Use below or unseen"
        ),
    ]
    values = {
        name: frame.select(pl.col(name).unique().drop_nulls().cast(pl.String))
        for name in RANKINGS.columns
    }
    for name in "rank", "weight":
        values[name] = values[name].select(checks.unless_missing(name)).drop_nulls()
    faults = [fault for fault in faults if len(values[fault[0]])]
    found = [(name, values[name].filter(test)[name], cause) for name, test, cause in faults]
    cells.refuse(
        frame,
        checks.needed("case_id", "ranking needs a case", beside=("label",)),
        *(
            (name, pl.col(name).is_in(odd.implode()), cause)
            for name, odd, cause in found
            if len(odd)
        ),
    )

    def converted(name: str, value: pl.Expr) -> pl.Expr:
        old, new = values[name][name].cast(pl.Categorical), values[name].select(value).to_series()
        if old.is_empty():
            return pl.lit(None, new.dtype).alias(name)
        return pl.col(name).replace_strict(old, new, default=None)

    return frame.with_columns(
        converted("rank", rank),
        converted("weight", checks.number("weight").cast(pl.Int64)),
        converted("omitted", omitted.cast(pl.Categorical)),
        converted("round", pl.col("round").str.replace(r"^(\d+)[.,]0$", "$1").cast(pl.Categorical)),
    )


def _numbered(cells: Cells, frame: pl.DataFrame) -> pl.DataFrame:
    """A ranking that nothing else identifies gets as its round the file's origin and its number.

    So loading that file again replaces it, and no other file's rankings do.
    """
    given = set(cells.frame.columns)
    anonymous = pl.col("reader_id").is_null() & pl.col("round").is_null()
    row = pl.int_range(1, pl.len() + 1, dtype=pl.UInt32)
    if "ranking" in given:
        number = pl.col("ranking")
    elif cells.reading.ordered:
        number = row
    elif "rank" not in given:  # plain votes
        number = pl.when(anonymous).then(row)
    else:  # with no reader and no round, the file is one reader's
        number = pl.lit(None if given & {"reader_id", "round"} else 1)
    frame = frame.with_columns(ranking=number.cast(pl.UInt32), own_case=pl.lit("case_id" in given))
    # A later file adds to a judge's comparisons.
    unnamed = pl.col("round").is_null() if cells.reading.layout.is_comparison else anonymous
    if frame["ranking"].count() and frame.select(unnamed.any()).item():
        serial = pl.concat_str(pl.lit(f"{cells.file.origin}#"), "ranking").cast(pl.Categorical)
        frame = frame.with_columns(round=pl.when(unnamed).then(serial).otherwise("round"))
    return frame


def _with_lists(cells: Cells, frame: pl.DataFrame) -> pl.DataFrame:
    """The labels of one cell tie, or under --ordered follow one another."""
    reading = cells.reading
    if reading.ordered and "rank" in cells.headers:
        raise MisfitError(
            f"{cells.name} has a column rank, so --ordered has no order to give. Leave that out, "
            "or ignore the column with --column rank=",
            column={"rank": ""},
        )
    frame = split_labels(frame, "label", reading)
    if reading.ordered and frame["place"].max() != 1:
        place = pl.struct("rank", "place").rank("dense").over("ranking", *_UNIT).cast(pl.Float64)
        frame = frame.with_columns(rank=pl.when(pl.col("rank").is_not_null()).then(place))
    return frame.drop("place")


def _explain_defaults(cells: Cells, case: str) -> None:
    meanings = {"case_id": f"it is one case, {quoted(case)}"}
    if not cells.reading.ordered:
        meanings["rank"] = "every row is a first choice"
    if cells.ignored and "reader_id" in cells.reading.columns:
        meanings["reader_id"] = "its readers are anonymous"
    for name in absent(cells, list(meanings)):
        hint = f" If an ignored column is that, give --column {name}=HEADER." * bool(cells.ignored)
        cells.notes.append(f"{cells.name} has no {name}, so {meanings[name]}.{hint}")


def _find_score(columns: Columns) -> None:
    if columns.reading.higher_is_better and not columns.reading.column.get("rank"):
        free = columns.free
        columns.named["rank"] += [at for name in ("rank", *SCORES) for at in called(name, free)]
        if len(columns.named["rank"]) != 1:
            raise InputError(
                f"{columns.table.name}: --higher-is-better can't tell which column holds the "
                f"score. {columns.shown} Name it with --column rank=HEADER."
            )


LONG = Layout(
    "long",
    [RANKINGS, MATCHES],
    RANKINGS.columns,
    required=["label"],
    options=["split", "ordered", "higher_is_better"],
    find_columns=_find_score,
    hint=(
        "So too case_id and reader_id. If a row holds more than one label, name its --layout. For "
        "answers on a scale, use `plausibly load ratings`."
    ),
)
KIND = Kind(
    RANKINGS,
    [LONG],
    options=["case", "omitted", "label_names"],
    distinct=[*_UNIT, "ranking", "label"],
    text=pl.Categorical,
    further=segments.COLUMNS,
    guess=lambda table, reading: as_ratings(table, reading) or guess_layout(table, reading),
    check=_check,
    is_plausible=is_a_study,
    settle=settle,
)
