import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from plausibly.errors import InputError
from plausibly.ingest.tables import PREDICTIONS

CLEAN = [("A", "0", "Flu", 0.75), ("A", "0", "Cold", 0.25), ("A", "1", "Cold", 1.0)]


@pytest.fixture
def scored(read, tmp_path):
    (names := tmp_path / "names.txt").write_text("Flu\nCold\n")

    def scored(content, suffix="csv", **options):
        options |= {"label_names": names} if options.get("layout") == "matrix" else {}
        return read(content, suffix, PREDICTIONS, **options).frame.rows()

    return scored


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("model,case_id,label,score\nA,0,Flu,.75\nA,0,Cold,2.5e-1\nA,1,Cold,1\nA,1,Cold,1.0", {}),
        ("Case ID;Label;Score\n0;Flu;0,750\n0;Cold;25%\n1;Flu;NA\n1;Cold;1", {"model": "A"}),
        (
            "net,case_id,label,p\nA,0,Flu,.75\nA,0,Cold,.25\nA,1,Flu,NaN\nA,1,Cold,1",
            {"column": {"model": "net", "score": "p"}},
        ),
        ("model,case_id,Flu,Cold\nA,0,.75,.25\nA,1,,1", {"layout": "grid"}),
        (
            ",case_id,Flu,Cold,guess\n0,0,.75,.25,Flu\n1,1,nan,1,Cold",
            {"layout": "grid", "model": "A"},
        ),
        (
            {"case_id": [0, 1], "Flu": [0.75, None], "Cold": [0.25, 1]},
            {"layout": "grid", "model": "A"},
        ),
        ("# scores\n7.500e-01 2.500e-01\nnan 1.000e+00\n\n", {"layout": "matrix", "model": "A"}),
        ("\ufeff0.75, 0.25\r\n,1\r\n", {"layout": "matrix", "model": "A", "suffix": "json"}),
        ("0.75,0.25,\n#N/A,1,\n", {"layout": "matrix", "model": "A"}),
        ("Flu;Cold\n0,75;0,25\n;1\n", {"layout": "matrix", "model": "A", "skip_rows": 1}),
    ],
)
def test_every_form_gives_the_same_rows(scored, content, options):
    assert scored(content, **options) == CLEAN


@given(
    scores=arrays(
        float, st.tuples(st.integers(1, 5), st.just(2)), elements=st.floats(allow_nan=False)
    ),
    delimiter=st.sampled_from(" ,\t;"),
)
def test_whatever_numpy_saves_is_read_exactly(scored, scores, delimiter):
    np.savetxt(text := io.StringIO(), scores, delimiter=delimiter, header="a b")
    assert scored(text.getvalue(), layout="matrix") == [
        ("file", str(case), ["Flu", "Cold"][label], score)
        for (case, label), score in np.ndenumerate(scores)
    ]


def test_log_probabilities_in_a_grid(scored):
    rows = scored("case_id,a,b,c\n7,-0.1,-inf,-2.5\n", layout="grid")
    assert [score for *_, score in rows] == [-0.1, -np.inf, -2.5]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("case_id,label,p\n1,a,1", {}, "--column score=HEADER"),
        ("case_id,label,score\n1,a,high", {}, 'line 2: score is "high"'),
        ('case_id,label,score\n1,a,"1,250"', {}, "thousands"),
        ("case_id,label,score\n,a,1", {}, "line 2: case_id is blank"),
        ("model,case_id,label,score\n,1,a,1", {}, "line 2: model is blank"),
        ("case_id,label,score\n1,a,1\n1,a,2", {}, 'line 3: label "a", case "1", .* another score'),
        ("model,case_id,label,score\nB,1,a,1", {"model": "A"}, 'own models: "B"'),
        ("a,b\n1,2", {"layout": "grid"}, "no column case_id"),
        ("case_id,a,b\n1,1,2\n2,1,x", {"layout": "grid"}, 'line 3: the score of "b" is "x"'),
        ("case_id,a,b,age\n1,.1,.9,60", {"layout": "grid"}, '"age" may not be a label'),
        ("1 2\n1 2 3", {"layout": "matrix"}, "line 2 has 3 cells, but .* names 2 labels"),
        ("Flu,Cold\n1,2", {"layout": "matrix"}, "--skip-rows 1"),
        ("1 2\n1 x", {"layout": "matrix"}, 'line 2: score is "x"'),
        ("#DIV/0! 2\n1 2", {"layout": "matrix"}, 'line 1: score is "#DIV/0!"'),
        ("# nothing\n", {"layout": "matrix"}, "no predictions"),
        ("", {"layout": "pairs"}, "only for rankings"),
        ("", {"higher_is_better": True}, "only for rankings"),
    ],
)
def test_refusals(scored, content, options, message):
    with pytest.raises(InputError, match=message):
        scored(content, **options)


def test_a_matrix_needs_names_and_is_no_ranking(read):
    with pytest.raises(InputError, match="needs --label-names"):
        read("1 2", table=PREDICTIONS, layout="matrix")
    with pytest.raises(InputError, match="only for predictions"):
        read("1 2", layout="matrix")
