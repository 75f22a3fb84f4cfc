"""Battle logs, judges' outputs, counts and rankings, as matches."""

import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plausibly.ingest.reading import Reading
from plausibly.ingest.rows import read_table
from plausibly.ingest.tables import MATCHES

SHOWN = """
    select concat_ws(' ', label_a, label_b, coalesce(winner, '?'), round(weight, 2),
        reader_id, case_id, board)
    from matches order by 1
"""
BATTLE = {"question_id": "q", "model_a": "x", "model_b": "y", "judge": "j", "turn": 1}
BATTLE |= {"conversation_a": [{"role": "user"}], "winner": "tie (bothbad)"}
JUDGED = {"instruction": "Say hi", "generator_1": "x", "generator_2": "y", "annotator": "j"}
RANKED = {
    "id": 1,
    "data": {},
    "annotations": [
        {"completed_by": 2, "result": [{"from_name": "q", "value": {"ranker": ["y", "x"]}}]}
    ],
}
FILES = [
    ("f.json", json.dumps([BATTLE]), "", "x y tie j q"),
    (
        "f.jsonl",
        json.dumps(BATTLE | {"judge": ["gpt", "pair"], "winner": "model_b"}),
        "",
        "x y b q",
    ),
    (
        "f.json",
        json.dumps([JUDGED | {"preference": n} for n in (2.0, 1.5)]),
        "",
        "x y b j Say hi; x y tie j Say hi",
    ),
    (
        "f.csv",
        "model_a,model_b,verdict\nx,y,[[A]]\nx,y,B>>A\nx,y,[[C]]\nx,y,\n",
        "",
        "x y ?; x y a; x y b; x y tie",
    ),
    ("f.csv", "left,right,winner,category\nx,y,right,code\nx,y,x,\n", "", "x y a; x y b code"),
    (
        "f.csv",
        "id,model_a,model_b,winner_model_a,winner_model_b,winner_tie\n1,x,y,0,1,0\n",
        "",
        "x y b",
    ),
    ("f.csv", "model_a,model_b,wins,losses,ties\nx,y,3,0,2\n", "", "x y a 3.0; x y tie 2.0"),
    ("f.csv", "Label A;Label B;Winner;Count\nx;y;a;2,5\nx;y;b;0\n", "", "x y a 2.5"),
    (
        "f.csv",
        "label_a,label_b,winner\nB,A,a\nC,A,b\nC,A,NA\nC,B\n",
        "",
        "B A a; C A ?; C A b; C B ?",
    ),
    ("f.csv", "label_a,label_b,winner\nB,A,A\nC,A,C\n", "", "B A b; C A a"),
    ("f.csv", "match_id,label_a,label_b,winner\n1,x,y,a\n1,x,y,a\n2,x,y,a\n", "", "x y a; x y a"),
    ("f.json", json.dumps([RANKED]), "", "x y b 1.0 2 1"),
    ("f.toc", "# ALTERNATIVE NAME 1: x\n# ALTERNATIVE NAME 2: y\n4: 2,1\n", "", "x y b 4.0 f"),
    (
        "f.csv",
        "home,away,Winning side\nx,y,x\ny,x,x\n",
        "--column label_a=home --column label_b=away --column 'winner=Winning side'",
        "x y a; y x b",
    ),
    (
        "f.csv",
        "case_id,reader_id,label,rank\nc,r,z,1\nc,r,x,2\nc,r,y,2\nc,s,x,1\n",
        "--layout long",
        "x y tie 0.67 r c; x z b 0.67 r c; y z b 0.67 r c",
    ),
    ("f.csv", "reader_id,x,y\nr,2,1\ns,1,2\n", "--layout grid", "x y a 1.0 s f; x y b 1.0 r f"),
]


def shown(project):
    return "; ".join(text for (text,) in project.sql(SHOWN))


@pytest.mark.parametrize(("name", "content", "options", "expected"), FILES, ids=range(len(FILES)))
def test_it_loads_as_it_comes_or_its_options_are_offered(project, name, content, options, expected):
    said = project.call("load", "matches", project.write(name, content)).err
    if options:
        _, *command = shlex.split(said.splitlines()[-1])
        assert command[3:] == shlex.split(options)
        said = project.ok(*command).err
    assert (shown(project), said) == (expected, "")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,x,y,z,,", 'line 2: winner is "z", which is neither label_a nor label_b'),
        ("1,x,,,,", "line 2: label_b is blank"),
        ("1,x,y,a,-2,", 'line 2: weight is "-2"'),
        ('1,x,y,a,"1,200",', "could be thousands or a decimal"),
        ("1,x,y,a,,1\n2,x,y,a,,long", 'line 3: effect_size is "long"'),
        ("1,x,y,a,,\n1,x,y,b,,", 'line 3: match "1", label_a "x", label_b "y" has another winner'),
    ],
)
def test_bad_rows(project, rows, message):
    content = f"match_id,label_a,label_b,winner,weight,effect_size\n{rows}\n"
    assert message in project.refused("load", "matches", project.write("f.csv", content))


def test_counts_is_another_name_for_the_layout_of_matches():
    assert Reading.of(MATCHES, layout="counts").options == {}


def test_letters_that_could_be_labels_or_sides(project):
    assert "read as the sides" in project.load("matches", "label_a,label_b,winner\nb,a,a\n").err


def test_loading_again(project):
    project.load("matches", "label_a,label_b,winner\nx,y,a\nx,y,a\n")
    project.write("day.csv", "match_id,label_a,label_b,winner\n1,x,y,\n")
    project.ok("load", "matches", "day.csv")
    project.write("later.csv", "match_id,label_a,label_b,winner,Effect Length,n\n1,x,y,b,-0.5,2\n")
    project.ok("load", "matches", "later.csv", "--column", "effect_n=n")
    corrected = project.load("matches", "label_a,label_b,winner\nx,y,tie\n", "--update")
    assert "replaced 1, removed 1" in corrected.out
    stored = project.sql("select match_id, winner, effect_length, effect_n from matches order by 1")
    assert stored == [("1", "b", -0.5, 2), ("matches.csv#1", "tie", None, None)]


def test_ties_in_rankings_point_here(project):
    said = project.load("rankings", "model_a,model_b,winner\nx,y,tie\n", "--layout", "pairs").out
    assert "plausibly load matches" in said


@given(st.lists(st.lists(st.integers(1, 3), min_size=2, max_size=5), min_size=1, max_size=4))
def test_a_ranking_becomes_its_pairs(rankings):
    rows = [
        {"case_id": case, "reader_id": "r", "label": "vwxyz"[at], "rank": rank}
        for case, ranks in enumerate(rankings)
        for at, rank in enumerate(ranks)
    ]
    found = read_table("frame", rows, Reading.of(MATCHES, layout="long")).frame
    expected = [
        (
            str(case),
            "vwxyz"[i],
            "vwxyz"[j],
            "tie" if rank == rival else "ab"[rank > rival],
            2 / len(ranks),
        )
        for case, ranks in enumerate(rankings)
        for i, rank in enumerate(ranks)
        for j, rival in enumerate(ranks)
        if i < j
    ]
    assert (
        sorted(found.select("case_id", "label_a", "label_b", "winner", "weight").rows()) == expected
    )
