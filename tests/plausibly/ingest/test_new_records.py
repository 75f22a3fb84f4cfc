"""A new layout or tool is one record, and one line in a list."""

import polars as pl
import pytest

from plausibly.errors import InputError
from plausibly.ingest import registry, tools
from plausibly.ingest.protocol import Layout
from plausibly.ingest.tables import GOLD, MATCHES, RANKINGS
from plausibly.ingest.tools.export import Answer, Export, ToolTask


def reshape(cells):
    rows = cells.frame.with_row_index("ranking", 1)
    cells.frame = pl.concat(
        rows.select("at", "ranking", "reader_id", label=name, rank=pl.lit(rank))
        for name, rank in (("best", "1"), ("worst", "2"))
    )


def recognise(sample):
    headers = [column.header for column in sample]
    return ["best", "worst"] if {"best", "worst"} <= {*headers} else None


BEST_WORST = Layout(
    "best-worst",
    [RANKINGS, MATCHES],
    columns=["reader_id", "best", "worst"],
    required=["reader_id", "best", "worst"],
    reshape=reshape,
    recognise=recognise,
    is_comparison=True,
)


class Clicker(Export):
    name, title = "clicker", "Clicker"

    @staticmethod
    def may_have(headers):
        return "clicks" in headers

    def task(self, record, number):
        answers = [Answer("label", user, [[label]]) for user, label in record["clicks"].items()]
        return ToolTask(number, None, answers)


def test_a_new_layout_is_offered_read_and_checked(project, read, monkeypatch):
    monkeypatch.setattr(registry, "LAYOUTS", [*registry.LAYOUTS, BEST_WORST])
    name = project.write("f.csv", content := "Rater,best,worst\nr,a,b\n")
    assert project.refused("load", "rankings", name).endswith(
        "load rankings f.csv --layout best-worst --column reader_id=Rater\n"
    )
    rows = read(content, layout="best-worst").frame
    assert rows["reader_id", "label", "rank", "omitted"].rows() == [
        ("r", "a", 1, "unseen"),
        ("r", "b", 2, "unseen"),
    ]
    matches = read(content, table=MATCHES, layout="best-worst").frame
    assert matches.select(MATCHES.required).rows() == [("a", "b", "a")]
    with pytest.raises(InputError, match="best-worst is only for rankings and matches"):
        read(content, table=GOLD, layout="best-worst")
    with pytest.raises(InputError, match="--higher-is-better needs another --layout"):
        read(content, layout="best-worst", higher_is_better=True)


@pytest.mark.parametrize("format", [None, "clicker"])
def test_a_new_tool_is_recognised_or_named(ranked, monkeypatch, format):
    monkeypatch.setattr(tools, "TOOLS", [*tools.TOOLS, Clicker])
    assert ranked('{"clicks": {"r": "a", "s": "b"}}', "jsonl", format=format) == [
        "0 r: a",
        "0 s: b",
    ]
