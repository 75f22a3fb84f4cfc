"""From a battle log, from counts of wins, or from rankings, to checked matches."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest import checks
from plausibly.ingest.cells import Cells
from plausibly.ingest.contradictions import refuse_contradictions
from plausibly.ingest.formats.file import File
from plausibly.ingest.formats.table import MAX_CELLS, Table
from plausibly.ingest.guesses import guess_layout, sharing_labels
from plausibly.ingest.headers import COUNTS, READERS, Columns, called
from plausibly.ingest.kinds import rankings
from plausibly.ingest.layouts.pairs import ONE_HOT_WINNER, accept_outcomes, is_tie, with_outcomes
from plausibly.ingest.parts import Part, read_cells
from plausibly.ingest.protocol import Kind, Layout
from plausibly.ingest.reading import Changes, Reading
from plausibly.ingest.sample import sample_of
from plausibly.ingest.tables import MATCHES, MAX_WEIGHT, RANKINGS, RIVALS
from plausibly.ingest.times import read_times
from plausibly.ingest.tools import find_tool
from plausibly.wording import counted, listed

_SIDES = MATCHES.answer
_WIN_COUNTS = {"wins_a": "a", "wins_b": "b", "ties": "tie"}
_USUAL = {
    "label_a": ("model_a", "left", "item_a", "model_1", "generator_1", "player_a", "player_1"),
    "label_b": ("model_b", "right", "item_b", "model_2", "generator_2", "player_b", "player_2"),
    "winner": ("verdict", "preference", "outcome", "result", "choice", "vote", "judgment"),
    "match_id": ("battle",),
    "weight": COUNTS,
    "reader_id": (*READERS, "judge"),
    "case_id": ("case", "prompt", "question", "instruction", "task"),
    "board": ("category",),
    "played_at": ("date", "timestamp", "tstamp", "time"),
    "wins_a": ("a_wins", "wins", "model_a_wins"),
    "wins_b": ("b_wins", "losses", "model_b_wins"),
    "ties": ("draws",),
}


def _read(file: File, table: Table | Cells, reading: Reading) -> Cells:
    """Read matches, or else rankings and make matches of them."""
    if not (ranked := _as_rankings(table, reading)):
        return read_cells(file, table, reading)
    cells = read_cells(file, table, ranked)
    return replace(cells, frame=_numbered(cells, _pairs_of(cells)), beside=[])


def _as_rankings(table: Table | Cells, reading: Reading) -> Reading | None:
    """Return how to read a file of rankings. Ballots and tools' exports are such, unasked."""
    if reading.of_file is not reading:
        return reading.of_file
    if {*reading.column} - {*RANKINGS.columns, *_SIDES}:
        return None
    options = reading.options | {"layout": None, "column": None}
    if isinstance(table, Table) and not find_tool(table, Reading.of(RANKINGS, **options)):
        return None
    rivals = dict(zip(_SIDES, RIVALS, strict=True))
    named = {rivals.get(name, name): header for name, header in reading.column.items()}
    layout = "pairs" if named.keys() & {*RIVALS} else None
    return Reading.of(RANKINGS, **options | {"layout": layout, "column": named})


def _pairs_of(cells: Cells) -> pl.DataFrame:
    """Return each ranking's pairs. Those of n labels are not independent, and so weigh 2 / n."""
    answers = cells.frame.drop_nulls(RANKINGS.answer).with_columns(file=0)
    places = rankings.settle(answers, cells.reading)
    places = places.cast({pl.Categorical: pl.String}).with_row_index("ranking")
    places = places.with_columns(pl.col("ranking", "weight").min().over(RANKINGS.unit))
    places = places.sort("ranking", "label", "rank").unique(
        ["ranking", "label"], keep="first", maintain_order=True
    )
    places = places.with_columns(n=pl.len().over("ranking").cast(pl.Int64))
    if (n_pairs := int((places["n"] - 1).sum()) // 2) > MAX_CELLS // 5:
        raise InputError(
            f"{cells.name} would make {n_pairs:,} matches, and the limit is {MAX_CELLS // 5:,}. "
            "Split it, or load it as rankings."
        )
    n_rankings = counted(places["ranking"].n_unique(), "ranking")
    cells.notes.append(f"Turned {n_rankings} into {counted(n_pairs, 'match')}.")
    if n := len(places.filter(n=1)):
        single = counted(n, "ranking")
        cells.notes.append(f"Left out {single} of one label, as only listed labels meet.")
    rivals = places.select("ranking", label_b="label", rank_b="rank")
    pairs = places.join(rivals, on="ranking", maintain_order="left_right")
    lead = (pl.col("rank_b") - pl.col("rank")).sign().cast(pl.Int8)
    return pairs.filter(pl.col("label") < pl.col("label_b")).select(
        *("at", "label_b", "reader_id", "case_id"),
        label_a="label",
        winner=lead.replace_strict({1: "a", 0: "tie", -1: "b"}, return_dtype=pl.String),
        weight=pl.col("weight").fill_null(1) * 2 / pl.col("n"),
        board=pl.lit(None, pl.String),
        played_at=pl.lit(None, pl.Datetime),
    )


def _check(cells: Cells) -> pl.DataFrame:
    cells.frame = _numbered(cells, cells.frame)
    _read_effects(cells)
    read_times(cells, "played_at")
    has_winners = "winner" in cells.frame or ONE_HOT_WINNER[0] in cells.frame
    frame = _of_winners(cells) if has_winners else _of_counts(cells)
    cells.frame = frame.filter(pl.col("weight").ne_missing(0)) if "weight" in frame else frame
    halves = (checks.needed(side, "match needs two labels", beside=_SIDES) for side in _SIDES)
    times = pl.coalesce("^played_at$", None).cast(pl.Datetime)
    frame = checks.check_cells(cells, *halves).with_columns(
        pl.col("weight").cast(pl.Float64), played_at=times
    )
    if n := len(frame.drop_nulls(_SIDES).filter(pl.col("winner").is_null())):
        cells.notes.append(f"Took {counted(n, 'match')} with no winner as not yet played.")
    return frame.select("at", *MATCHES.columns_among(frame.columns))


def _numbered(cells: Cells, frame: pl.DataFrame) -> pl.DataFrame:
    """A match with no id gets the file's origin and its number there."""
    serial = pl.concat_str(pl.lit(f"{cells.file.origin}#"), pl.int_range(1, pl.len() + 1))
    return frame.with_columns(match_id=pl.coalesce(*{"match_id"} & {*frame.columns}, serial))


def _read_effects(cells: Cells) -> None:
    """A column that holds no number at all is a remark, and no effect."""
    for name in MATCHES.family_among(cells.frame.columns):
        text = checks.unless_missing(name).str.to_lowercase().replace({"true": "1", "false": "0"})
        frame, effect = cells.frame.with_columns(text), checks.number(name)
        if frame[name].count() and not frame.select(effect.count()).item():
            cells.frame = frame.drop(name)
            cells.ignored.append(cells.headers[name])
        else:
            remedy = "Leave it blank for none"
            cells.refuse(frame, *checks.any_number(cells, name, effect.is_finite(), remedy))
            cells.frame = frame.with_columns(effect)


def _of_winners(cells: Cells) -> pl.DataFrame:
    """In a file whose winners are only a, b and ties, those are the sides, as in the table."""
    winner, are_sides = pl.col("winner"), False
    if cells.headers.get("winner", "").lower() == "preference":
        _share_wins(cells)
    if "winner" in cells.frame:
        words = cells.frame.select(winner.unique().drop_nulls())
        blanks = words.filter(checks.unless_missing("winner").is_null())["winner"]
        is_named = pl.any_horizontal(winner == pl.col(side) for side in _SIDES)
        is_given = ~winner.is_in(blanks.implode()) | is_named
        cells.frame = cells.frame.with_columns(pl.when(is_given).then(winner))
        words = cells.frame.select(winner.unique().drop_nulls()).filter(~is_tie(winner))
        are_sides = words["winner"].is_in(["a", "b"]).all()
        lettered = cells.frame.filter(winner.is_in(["a", "b"]) & are_sides)
        is_turned = (pl.col("label_a") == "b") | (pl.col("label_b") == "a")
        if lettered.select(is_named.all() & is_turned.any()).item():
            cells.doubt(
                f"{cells.name}: the winners {listed(['a', 'b'])} are read as the sides, but are "
                "labels too. If the labels are meant, write label_a or label_b as each winner."
            )
    frame = with_outcomes(cells, _SIDES, letters_are_sides=are_sides)
    return frame.with_columns(_amounts(cells, frame, "weight")) if "weight" in frame else frame


def _share_wins(cells: Cells) -> None:
    """AlpacaEval's preference of 1.25 is three quarters of a win for 1, and a quarter for 2."""
    share = checks.number("winner") - 1
    is_part = share.is_between(0, 1, "none") & (share != 0.5)
    is_part = (is_part & pl.all_horizontal(pl.col(_SIDES) != pl.col("winner"))).fill_null(False)
    if not cells.frame.select(is_part.any()).item():
        return
    frame = cells.frame.with_columns(weight=pl.coalesce("^weight$", pl.lit(None, pl.String)))
    whole = _amounts(cells, frame, "weight").fill_null(1)

    def side(name: str, part: pl.Expr) -> pl.DataFrame:
        shared = frame.with_columns(winner=pl.lit(name), weight=(part * whole).cast(pl.String))
        return shared.filter(frame.select(is_part).to_series())

    rows = [frame.filter(~is_part), side("label_a", 1 - share), side("label_b", share)]
    cells.frame = pl.concat(rows).sort("at", maintain_order=True)
    cells.notes.append("Read each preference between 1 and 2 as a share of a win for either side.")


def _of_counts(cells: Cells) -> pl.DataFrame:
    """Make a row of each outcome, with its count as the weight."""
    frame = cells.frame
    outcomes = [
        frame.with_columns(winner=pl.lit(outcome), weight=_amounts(cells, frame, name).fill_null(0))
        for name, outcome in _WIN_COUNTS.items()
        if name in frame
    ]
    return pl.concat(outcomes).sort("at", maintain_order=True)


def _amounts(cells: Cells, frame: pl.DataFrame, name: str) -> pl.Series:
    frame, amount = frame.with_columns(checks.unless_missing(name)), checks.number(name)
    cause = f"is not a number from 0 to {MAX_WEIGHT:,}. Give the number of such matches"
    cells.refuse(
        frame,
        checks.grouped(name, "." if cells.decimal_commas else ","),
        checks.unless(name, amount.is_between(0, MAX_WEIGHT), cause),
    )
    return frame.select(amount).to_series()


def _refuse_two_winners(parts: Sequence[Part], rows: pl.DataFrame) -> pl.DataFrame:
    if rows["match_id"].n_unique() < len(rows):
        single = rows.filter(pl.col("weight").is_null() & pl.col("winner").is_not_null())
        key = ["match_id", *_SIDES, "reader_id"]
        refuse_contradictions(parts, single, key, "winner", ids_may_restart=True)
    return rows


def _find_columns(columns: Columns) -> None:
    """A battle log often has an id beside its text, so the first of the usual headers is taken."""
    for name in columns.lacking:
        free, words = columns.free, _USUAL.get(name, ())
        words = (*(f"{word}_id" for word in words if name.endswith("_id")), *words)
        found = [at for word in words for at in called(word, free)]
        nested = r'^\[+["{]|^\{"'
        plain = [at for at in found if not columns.table.sample[at].str.contains(nested).any()]
        columns.named[name] = plain[:1]
    accept_outcomes(columns, ONE_HOT_WINNER, [*_WIN_COUNTS])


def _guess(table: Table, reading: Reading) -> Changes:
    """Look for two columns that share their labels and one that names winners, or for rankings."""
    sample = sample_of(table, reading)
    winners = [c for c in sample if re.search("win|verdict|prefer|better", c.header, re.I)]
    sides = sharing_labels([column for column in sample if column not in winners])
    if len(sides) == 2 and winners:
        found = zip(MATCHES.required, (*sides, winners[0]), strict=True)
        return {"column": {name: c.header for name, c in found if name not in reading.column}}
    if reading.column:
        return {}
    ranked = reading.changed({"layout": rankings.LONG.name}).of_file
    return {"layout": rankings.LONG.name, **guess_layout(table, ranked)}


_BATTLES = Layout(
    "pairs",
    [MATCHES],
    [*MATCHES.columns, *ONE_HOT_WINNER, *_WIN_COUNTS],
    MATCHES.required,
    other_names=["counts"],
    usual={},
    renamed=dict(zip(RIVALS, _SIDES, strict=True)),
    find_columns=_find_columns,
    hint="If it holds rankings, give their --layout, such as long.",
)
KIND = Kind(
    MATCHES,
    [_BATTLES, rankings.LONG],
    options=["label_names"],
    distinct=["match_id", *MATCHES.identity, "winner"],
    read=_read,
    guess=_guess,
    check=_check,
    merge=_refuse_two_winners,
)
