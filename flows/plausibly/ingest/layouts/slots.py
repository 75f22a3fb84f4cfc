"""The layout with numbered pairs of columns: the label that was shown, and its rank."""

import re
from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.cells import Cells, headed
from plausibly.ingest.checks import number, unless_missing
from plausibly.ingest.headers import READERS, USUAL
from plausibly.ingest.layouts import wide
from plausibly.ingest.protocol import Layout
from plausibly.ingest.sample import Sample
from plausibly.ingest.tables import MATCHES, RANKINGS

_NUMBERED = re.compile(r"(.*?)(\d+|(?<=[ _.-])[a-z]$)(\D*)", re.I | re.DOTALL)
_OF_RANKS = re.compile(r"rank|place|position|score|rating|order|grade|points", re.I)
_OF_LABELS = re.compile(r"id\b|name|label|model|system", re.I)


def _recognise(sample: Sample) -> list[str] | None:
    slots = _find_slots([headed(column.cells, column.header) for column in sample])
    return [sample[at].header for slot in slots for at in slot] or None


def _reshape(cells: Cells) -> None:
    """A slot with no rank was not judged."""
    if not (slots := _find_slots(cells.wide)):
        raise InputError(
            f"{cells.name} has no numbered pairs of columns that are sure to hold a label and its "
            "rank, such as system1 and rank1. Pick them, as in --use 'system*' --use 'rank*'."
        )
    rows = cells.frame.select("at").with_row_index("ranking", 1)
    places = pl.concat(
        rows.with_columns(label=cells.wide[label], rank=cells.wide[rank]) for label, rank in slots
    )
    places = places.sort("ranking", maintain_order=True).filter(
        unless_missing("rank").is_not_null()
    )
    unnamed = pl.col("label").is_null() & (number("rank") > 0)
    cells.refuse(places, ("label", unnamed, "but its slot has a rank. Fill it in"))
    wide.keep(cells, [at for slot in slots for at in slot])
    wide.lengthen(cells, places.drop("at").drop_nulls("label"), "labels and their ranks")


def _find_slots(columns: Sequence[pl.Series]) -> list[tuple[int, int]]:
    """Return the positions of each slot's label and rank, if the columns leave no doubt."""
    families: dict[str, dict[str, int]] = defaultdict(dict)
    for at, column in enumerate(columns):
        if found := _NUMBERED.fullmatch(column.name):
            families[f"{found[1]} {found[3]}".lower()][found[2].lower().lstrip("0")] = at

    def are_numbers(name: str) -> bool:
        texts = pl.concat([columns[at] for at in families[name].values()]).to_frame("text")
        return bool(texts.drop_nulls().select(number("text").is_not_null().mean() > 0.5).item())

    def only(names: list[str], *tests: re.Pattern[str]) -> str | None:
        for test in tests:
            names = [name for name in names if test.search(name)] or names
        return names[0] if len(names) == 1 else None

    names = [name for name, members in families.items() if len(members) > 1]
    numeric = [name for name in names if _OF_RANKS.search(name) or are_numbers(name)]
    if not (rank := only(numeric, _OF_RANKS, re.compile("rank"))):
        return []
    alike = [n for n in names if n != rank and families[n].keys() == families[rank].keys()]
    texts = [name for name in alike if not are_numbers(name)]
    label = only(texts or alike, _OF_LABELS, re.compile(r"id\b|name|label"))
    return [(families[label][n], at) for n, at in families[rank].items()] if label else []


LAYOUT = Layout(
    "slots",
    [RANKINGS, MATCHES],
    wide.OF_A_RANKING,
    options=["use", "split", "ordered", "higher_is_better"],
    reshape=_reshape,
    usual=USUAL | {"reader_id": (*READERS, "judge")},
    recognise=_recognise,
    is_comparison=True,
)
