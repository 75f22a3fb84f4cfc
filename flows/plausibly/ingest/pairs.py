"""The layout in which a row compares two labels, turned into a row a label."""

from dataclasses import replace

import polars as pl

from plausibly.ingest.cells import Cells
from plausibly.ingest.checks import refuse
from plausibly.ingest.reading import PAIR

_TIES = ["tie", "tied", "draw", "equal", "both", "neither", "bothbad", "tie(bothbad)"]


def from_pairs(cells: Cells) -> Cells:
    """The winner is one of the two labels, the name of its column, or a word for a tie."""
    frame = cells.frame.with_row_index("ranking", 1)
    winner = pl.col("winner")
    labels = pl.concat([frame["model_a"], frame["model_b"]]).str.to_lowercase()

    def wins(side: str) -> pl.Expr:
        # "A" and "B" name the columns, unless they are labels of this file.
        letter = [] if labels.is_in(["a", "b"]).any() else [side[-1]]
        names = pl.Series([side, cells.headers[side], *letter]).to_frame("name")
        by_column = _squeezed(winner).is_in(
            names.select(_squeezed(pl.col("name")))["name"].to_list()
        )
        is_exact = (winner == pl.col("model_a")) | (winner == pl.col("model_b"))
        by_label = pl.when(is_exact).then(winner == pl.col(side))
        return by_label.otherwise(_folded(winner) == _folded(pl.col(side))) | by_column

    frame = frame.with_columns(
        a=wins("model_a"), b=wins("model_b"), tie=_squeezed(winner).is_in(_TIES)
    )
    readings = pl.sum_horizontal("a", "b", "tie")
    is_answered, is_pair = winner.is_not_null(), pl.col("model_a") != pl.col("model_b")
    either = " nor ".join(cells.headers[side] for side in PAIR[:2])
    refuse(
        cells,
        frame,
        *(
            (
                side,
                pl.col(side).is_null() & is_answered,
                "but a winner needs two rivals. Fill it in",
            )
            for side in PAIR[:2]
        ),
        (
            "winner",
            is_answered & (readings == 0),
            f"which is neither {either}. Write the winner's label, its column's name, or tie",
        ),
        (
            "winner",
            is_pair & (readings > 1),
            "which could be read in two ways. Rename that label, or write the winner's other name",
        ),
    )
    # A label that met itself becomes a ranking of one label, which says nothing.
    sides = [
        frame.with_columns(
            label=side,
            rank=pl.when(is_answered).then(
                pl.when(pl.col(loses) & is_pair).then(pl.lit("2")).otherwise(pl.lit("1"))
            ),
        )
        for side, loses in (("model_a", "b"), ("model_b", "a"))
    ]
    places = pl.concat([sides[0], sides[1].filter(is_answered & is_pair)])
    return replace(
        cells, frame=places.sort("ranking", maintain_order=True).drop(*PAIR, "a", "b", "tie")
    )


def _folded(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")


def _squeezed(text: pl.Expr) -> pl.Expr:
    return _folded(text).str.replace_all(r"[ _\-]", "")
