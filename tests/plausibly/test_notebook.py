import subprocess
import sys
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pytest

import plausibly
from tests.plausibly.conftest import RANKINGS

FRAME = pl.read_csv(RANKINGS.encode())
LABELS = ["mumps", "flu", "cold", "allergy", "measles"]


def test_every_kind_of_frame_gives_the_numbers_of_a_run(study):
    study.run("--reliability", 2)
    for rankings, labels in (
        (FRAME, LABELS),
        (FRAME.to_pandas().set_index("case_id").astype("category"), pd.Series(LABELS)),
        (FRAME.to_arrow(), pl.DataFrame({"label": LABELS}).to_arrow()),
    ):
        result = plausibly.aggregate(rankings, labels, reliability=2)
        assert result.plausibilities.rows() == study.sql("from plausibilities order by 2, rank, 3")
        assert result.case_labels.rows() == study.sql("from case_labels order by 2")
        assert (result.cases, result.labels) == (["a", "b", "c", "d"], LABELS)


@pytest.mark.parametrize(("unlisted", "shape"), [("each", 0.5), ("pooled", 1), ("none", 1)])
def test_draws_cover_the_catalogue(unlisted, shape):
    votes = pl.DataFrame({"case_id": [2, 2, 2, 10], "label": ["flu", "flu", "cold", "mumps"]})
    draws = plausibly.aggregate(votes, LABELS, unlisted=unlisted, prior_shape=shape).draws(4000)

    random = np.random.default_rng(0)
    pool = {"each": 3 * shape, "pooled": shape, "none": 1e-9}[unlisted]
    items = random.dirichlet([2 + shape, 1 + shape, pool], 100_000)
    rest = items[:, 2:] * random.dirichlet([shape] * 3, len(items))
    expected = np.column_stack([rest[:, 0], items[:, :2], rest[:, 1:]])
    assert draws.shape == (2, 4000, 5)
    np.testing.assert_allclose(draws.sum(axis=2), 1, atol=1e-5)
    np.testing.assert_allclose(draws[1].mean(axis=0), expected.mean(axis=0), atol=0.015)
    np.testing.assert_allclose(draws[1].std(axis=0), expected.std(axis=0), atol=0.015)


def test_it_shares_the_layouts():
    votes = pd.DataFrame({"left": [1, 1, "x"], "model_b": "y", "winner": ["left", "left", None]})
    result = plausibly.aggregate(votes, layout="pairs", column={"model_a": "left"}, case="arena")
    assert result.case_labels.select("case_id", "label", "n_rankings").rows() == [("arena", "1", 2)]
    assert result.labels == ["1", "y"]


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame({"label": pl.Series([uuid.UUID(int=7), None], dtype=pl.Object)}),
        pd.DataFrame(
            {
                "label": pd.Categorical([uuid.UUID(int=7), 1]),
                "rank": pd.arrays.SparseArray([1, None]),
            }
        ),
    ],
)
def test_python_objects_become_text(frame):
    assert plausibly.aggregate(frame).labels == [str(uuid.UUID(int=7))]


def test_it_shares_the_checks():
    stray = FRAME.vstack(pl.DataFrame([["c", "r2", "Flue", 1]], FRAME.schema, orient="row"))
    assert plausibly.aggregate(stray, LABELS).rejects["reason"].to_list() == [
        'label "Flue" is not in the catalogue; the nearest is "flu"'
    ]
    with pytest.raises(plausibly.InputError, match="Flue"):
        plausibly.aggregate(stray, LABELS, strict=True)


@pytest.mark.parametrize(
    ("rankings", "options", "message"),
    [
        (FRAME.with_columns(rank=pl.lit("top")), {}, 'rankings, row 1: rank is "top"'),
        (FRAME.drop("label"), {}, "no column label"),
        (FRAME.clear(), {}, "no rankings"),
        ("rankings.csv", {}, "Give a Polars, pandas or Arrow table"),
        (pd.DataFrame({"label": [{"a": "b"}]}), {}, "Name what is meant in it by a path"),
        (FRAME, {"case": 1}, "1 is not text"),
        (FRAME, {"reliability": 0}, "reliability is 0"),
        (FRAME, {"relability": 3}, "relability is not an option"),
    ],
)
def test_bad_input(rankings, options, message):
    with pytest.raises(plausibly.InputError, match=message):
        plausibly.aggregate(rankings, **options)


def test_it_needs_no_prefect_warns_on_stderr_and_leaves_no_file(project, monkeypatch):
    code = """
import sys, polars, plausibly
plausibly.aggregate(polars.DataFrame({"reader_id": 1, "label": ["a", "b"], "rank": 1}))
assert "prefect" not in sys.modules
"""
    monkeypatch.setenv("TMPDIR", str(project.folder))
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "Learnt nothing from 1 ranking" in done.stderr
    assert list(project.folder.iterdir()) == []


def test_segments_that_are_given_twice_are_refused():
    votes = [{"case_id": "a", "reader_id": "r", "label": "flu", "system": "x"}]
    with pytest.raises(plausibly.InputError, match="not as both"):
        plausibly.aggregate(
            votes, column={"segment": "system"}, segments=[{"case_id": "a", "segment": "y"}]
        )
