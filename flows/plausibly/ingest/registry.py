"""Every kind and layout. `tools` lists the labelling tools, and `formats.suffixes` the formats."""

from dataclasses import replace

from plausibly.ingest.kinds import (
    documents,
    labels,
    matches,
    predictions,
    rankings,
    ratings,
    segments,
)
from plausibly.ingest.layouts import (
    choices,
    counts,
    grid,
    matrix,
    one_hot,
    pairs,
    readers,
    rubric,
    slots,
    tags,
)
from plausibly.ingest.protocol import Kind, Layout
from plausibly.inputs import InputTable

KINDS = [
    rankings.KIND,
    predictions.KIND,
    matches.KIND,
    ratings.KIND,
    segments.KIND,
    labels.CATALOGUE_KIND,
    labels.GOLD_KIND,
    documents.KIND,
    documents.WORD_COUNTS_KIND,
]
# Of those that recognise a file, the first is offered.
LAYOUTS = [
    pairs.LAYOUT,
    slots.LAYOUT,
    choices.LAYOUT,
    grid.LAYOUT,
    counts.LAYOUT,
    one_hot.LAYOUT,
    readers.LAYOUT,
    grid.OF_PREDICTIONS,
    matrix.LAYOUT,
    rubric.OF_QUESTIONS,
    rubric.OF_READERS,
    tags.LAYOUT,
]


def kind_of(table: InputTable) -> Kind:
    """Return a table's kind, with all its layouts. A table that has none is read as plain text."""
    plain = Kind(table, [Layout.long(table)])
    kind = next((kind for kind in KINDS if kind.table is table), plain)
    further = [layout for layout in LAYOUTS if table in layout.tables]
    return replace(kind, layouts=[*kind.layouts, *further])


def takers(option: str) -> list[str]:
    """Return the names of the tables that take an option, such as "split" or "layout grid"."""
    return [
        kind.table.name
        for kind in KINDS
        if any(
            option in (*kind.options, *layout.options, f"layout {layout.name}")
            for layout in kind_of(kind.table).layouts
        )
    ]
