"""The layout in which a row compares two labels."""

from collections.abc import Sequence

import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import is_chosen, needed, number, unless
from plausibly.ingest.headers import READERS, Columns, column_name
from plausibly.ingest.layouts.wide import OF_A_RANKING
from plausibly.ingest.protocol import Layout
from plausibly.ingest.sample import Sample
from plausibly.ingest.tables import RANKINGS, RIVALS
from plausibly.wording import counted

ONE_HOT_WINNER = "winner_model_a", "winner_model_b", "winner_tie"

_TIE = r"^(tie|tied|draw|equal|both|neither|bothbad|bothgood|a=b|\[\[(a=b|c|tie)\]\])(\(.*\))?$"
# What people and model judges call the two sides, unless the file has labels of such a name.
_SIDES = [
    *((f"{word}a", f"{word}b") for word in ("", "model", "response", "answer", "assistant")),
    *(("left", "right"), ("first", "second"), ("[[a]]", "[[b]]")),
    *(("a>b", "b>a"), ("a>>b", "b>>a"), ("[[a>b]]", "[[b>a]]"), ("[[a>>b]]", "[[b>>a]]")),
]
# AlpacaEval's, under its header.
_PREFERENCES = {1.0: "a", 2.0: "b", 1.5: "tie"}


def _recognise(sample: Sample) -> list[str] | None:
    headers = [column.header for column in sample]
    return headers if any(column_name(h).startswith("winner") for h in headers) else None


def accept_outcomes(columns: Columns, *families: Sequence[str]) -> None:
    """Let a column for each outcome stand in for the winner. The ties need none."""
    if any(columns.named[a_wins] and columns.named[b_wins] for a_wins, b_wins, _ in families):
        columns.required = [name for name in columns.required if name != "winner"]


def _reshape(cells: Cells) -> None:
    """Make a row for each label of each pair, as rankings have them."""
    frame = with_outcomes(cells, RIVALS).with_row_index("ranking", 1)
    is_answered, is_pair = pl.col("winner").is_not_null(), pl.col("model_a") != pl.col("model_b")

    def side(name: str, rival: str) -> pl.DataFrame:
        rank = 1 + (is_pair & (pl.col("winner") == rival)).cast(pl.Int8)
        return frame.with_columns(label=name, rank=pl.when(is_answered).then(rank.cast(pl.String)))

    # A label that met itself becomes a ranking of one label, which says nothing.
    places = pl.concat([side("model_a", "b"), side("model_b", "a").filter(is_answered & is_pair)])
    cells.frame = places.sort("ranking", maintain_order=True).drop(*RIVALS, "winner")
    cells.headers = {**cells.headers, "label": ",".join(cells.headers[name] for name in RIVALS)}
    if n_ties := len(frame.filter(is_pair, winner="tie")):
        cells.notes.append(
            f"{cells.name} has {counted(n_ties, 'tie')}, and in a ranking a tie says nothing. For "
            "a leaderboard that counts ties as evidence, use `plausibly load matches`."
        )


def with_outcomes(
    cells: Cells, sides: Sequence[str], *, letters_are_sides: bool = False
) -> pl.DataFrame:
    """Return the rows with a, b or tie as their winner.

    A file may give one of the two labels, the name of its column or side, or a word for a tie.
    """
    frame, winner = _with_winner(cells), pl.col("winner")
    distinct = frame.select(*sides, "winner").unique()
    labels = {*distinct.select(_squeezed(pl.concat(map(pl.col, sides)))).to_series()}
    said = _squeezed(winner)
    if cells.headers.get("winner", "").lower() == "preference" and not labels & {"1", "2"}:
        # Elsewhere 0 may be the first side, so it is a tie only where the sides are 1 and 2.
        first, value = cells.headers[sides[0]].lower(), number("winner")
        has_two = distinct.select((value == 2).any()).item()
        zero = {0.0: "tie"} if first == "generator_1" or (first.endswith("1") and has_two) else {}
        said = value.replace_strict(_PREFERENCES | zero, default=said)

    def wins(at: int) -> pl.Expr:
        if letters_are_sides:
            return winner == "ab"[at]
        side, headers = pl.col(sides[at]), [sides[at], RIVALS[at], cells.headers[sides[at]]]
        names = [*pl.select(_squeezed(pl.lit(pl.Series(headers)))).to_series()]
        names += [pair[at] for pair in _SIDES if not labels & {*pair}]
        is_exact = pl.any_horizontal(winner == pl.col(name) for name in sides)
        is_alike = _folded(winner) == _folded(side)
        return pl.when(is_exact).then(winner == side).otherwise(is_alike) | said.is_in(names)

    outcomes = {"a": wins(0), "b": wins(1), "tie": said.str.contains(_TIE)}
    distinct = distinct.with_columns(**outcomes)
    frame = frame.join(distinct, on=[*sides, "winner"], nulls_equal=True, maintain_order="left")
    readings, is_pair = pl.sum_horizontal(*outcomes), pl.col(sides[0]) != pl.col(sides[1])
    either = " nor ".join(cells.headers[side] for side in sides)
    unknown = f"is neither {either}. Write the winner's label, its column's name, or tie"
    unclear = "which could be read in two ways. Rename that label, or write the winner's other name"
    cells.refuse(
        frame,
        *(needed(side, "winner needs two rivals", beside=("winner",)) for side in sides),
        unless("winner", readings > 0, unknown),
        ("winner", is_pair & (readings > 1), unclear),
    )
    outcome = pl.coalesce(pl.when(name).then(pl.lit(name)) for name in outcomes)
    return frame.with_columns(winner=outcome).drop(*outcomes)


def is_tie(winner: pl.Expr) -> pl.Expr:
    """Return whether a winner is a word for a tie."""
    return _squeezed(winner).str.contains(_TIE)


def _with_winner(cells: Cells) -> pl.DataFrame:
    """Where a column for each outcome marks the one that it was, name that in a single column."""
    marks = [name for name in ONE_HOT_WINNER if name in cells.frame]
    if "winner" in cells.frame:
        return cells.frame.drop(marks)
    n_chosen = pl.sum_horizontal(map(is_chosen, marks))
    cells.refuse(
        cells.frame,
        *(unless(n, is_chosen(n).is_not_null(), "is neither 1 nor 0. Mend it") for n in marks),
        (marks[0], n_chosen > 1, "and the row has two outcomes. Keep one"),
    )
    outcomes = (pl.when(is_chosen(n)).then(pl.lit(n.removeprefix("winner_"))) for n in marks)
    return cells.frame.with_columns(winner=pl.coalesce(outcomes)).drop(marks)


def _folded(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")


def _squeezed(text: pl.Expr) -> pl.Expr:
    return _folded(text).str.replace_all(r"[ _\-]", "")


LAYOUT = Layout(
    "pairs",
    [RANKINGS],
    [*OF_A_RANKING, *RIVALS, "winner", *ONE_HOT_WINNER],
    required=[*RIVALS, "winner"],
    options=["split", "ordered"],
    reshape=_reshape,
    # With none for case_id: as rankings, a file's pairs make one case unless it is asked otherwise.
    usual={
        "reader_id": READERS,
        "model_a": ("label_a", "left", "item_a", "model_1"),
        "model_b": ("label_b", "right", "item_b", "model_2"),
    },
    find_columns=lambda columns: accept_outcomes(columns, ONE_HOT_WINNER),
    recognise=_recognise,
    has_lists=False,
    is_comparison=True,
    is_poll=True,
)
