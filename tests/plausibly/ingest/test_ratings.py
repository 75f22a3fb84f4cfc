"""Ratings in each layout, as people type them, and the commands that are offered for a rubric."""

import json
import random

import polars as pl
import pytest

from plausibly.errors import InputError
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.ingest.rows import read_files, read_table
from plausibly.ingest.tables import RANKINGS, RATINGS, SEGMENTS
from tests.plausibly.ingest.formats import FORMATS

LONG = "case_id,reader_id,rating\n"
WIDE, READERS, TAGS = ({"layout": name} for name in ("wide", "readers", "tags"))
AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def cells(*texts):
    return FORMATS["csv"]([["case_id", "rating"], *enumerate(texts)])


def study(**headers):
    """Write 3 readers' rows on 6 prompts by 2 systems, with these facts under these headers."""
    lots, rows = random.Random(0), []
    for case in range(12):
        quality = lots.uniform(1, 5)
        for reader in range(3):
            stars = [min(max(round(lots.gauss(quality, 0.7)), 1), 5) for _ in range(3)]
            facts = {
                "case": case + 1,
                "prompt": f"p{case // 2}",
                "system": ("north", "south")[case % 2],
                "text": f"This is the answer that was given in case {case}",
                "reader": ("ana", "ben", "cy")[reader],
                "row": len(rows),
                **dict(zip("abc", stars, strict=True)),
                "sum": sum(stars),
                "words": AGREE[stars[0] - 1],
                "seconds": lots.randrange(20, 200),
                "tick": "x" * (len(rows) % 7 == 0),
                "flag": int(len(rows) % 5 == 0),
                "list": ";".join(lots.sample(["fees", "cards", "loans"], lots.randrange(3))),
            }
            rows.append([facts[fact] for fact in headers.values()])
    return FORMATS["csv"]([[*headers], *rows])


def spelt(remedy):
    return remedy and " ".join([remedy.table.name, *remedy.as_flags()]).replace("--column ", "")


def offer(read, *file, **options):
    with pytest.raises(MisfitError) as stop:
        read(*file, **options)
    return spelt(stop.value.remedy)


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_layout_and_format_gives_the_same_ratings(rated, suffix):
    given = {"ana": (4, -0.5), "ben": (5, 2.0)}
    long = [["p", who, q, n] for who in given for q, n in zip("ab", given[who], strict=True)]
    tables = {
        "long": [["case_id", "reader_id", "question", "rating"], *long],
        "wide": [["case_id", "reader_id", "a", "b"], *(["p", who, *given[who]] for who in given)],
        "readers": [["case_id", "question", *given], ["p", "a", 4, 5], ["p", "b", -0.5, 2]],
    }
    for layout, table in tables.items():
        found = rated(FORMATS[suffix](table), suffix, layout=layout)
        assert found == "p ana: a=4 b=-0.5; p ben: a=5 b=2"


@pytest.mark.parametrize(
    ("texts", "options", "numbers"),
    [
        (
            ["4 - Good", "3: so-so (2 slips)", "Poor (2)", "5 stars", "-1 = Rude"],
            {},
            [4, 3, 2, 5, -1],
        ),
        (
            ["4/5", "3 out of 5", "2,5", "\u22122", "\uff14", "\u2605\u2605\u2606"],
            {},
            [4, 3, 2.5, -2, 4, 2],
        ),
        (["80%", "75", "1E+02"], {}, [80, 75, 100]),
        (["Yes", "no.", "TRUE", "0", "x", "N/A"], {}, [1, 0, 1, 0, 1]),
        (["\u2713", "x"], {}, [1, 0]),
        (["x", "", "NA", "?"], {"missing": "?"}, [1, 0]),
        (["x", ""], {"missing": ""}, [1]),
        (["4", "99", "99.0", "99 - No idea"], {"missing": "99"}, [4]),
        (["agree", "DISAGREE", "NA"], {"scale": "Disagree, Neutral, Agree"}, [3, 1]),
        (["None", "Bad, sadly"], {"scale": ["None", "Mild", "Bad, sadly"]}, [1, 3]),
        (["Pass", "Fail"], {"scale": "Fail,Pass"}, [1, 0]),
        (["Partly", "Yes"], {"scale": "No=0,Partly=0.5,Yes=1"}, [0.5, 1]),
    ],
)
def test_a_cell_is_read_as_it_was_meant(read, texts, options, numbers):
    assert read(cells(*texts), table=RATINGS, **options).frame["rating"].to_list() == numbers


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (cells("4", "3-4"), {}, 'line 3: rating is "3-4", which is not a number. Mend it'),
        (cells("4", "3 or 4"), {}, "--missing='3 or 4'"),
        (cells("4", "x"), {}, 'rating is "x"'),
        (cells("4", "inf"), {}, 'rating is "inf"'),
        (cells("4", "5-Apr"), {}, 'rating is "5-Apr"'),
        (cells("5", "3/4"), {}, "scale goes higher"),
        (cells("4/5", "8/10"), {}, "scale goes higher"),
        (cells("1,000"), {}, "could be thousands"),
        (cells("meh", "wow"), {}, "from lowest to highest, as in --scale"),
        (cells("Low", "Hihg"), {"scale": "Low,High"}, '"Hihg", which is not a number or a word of'),
        (cells("Low"), {"scale": "Low,low"}, "two or more different words"),
        (cells("Low"), {"scale": "Low=1,High"}, "give each its number"),
        (LONG + ",r,4\n", {}, "line 2: case_id is blank"),
        (LONG + "p,r,4\n", {"case": "q"}, "names its own cases"),
        ("a,b\n1,2\n", WIDE, "give --case NAME"),
        ("case_id,a,a\np,1,2\n", WIDE, 'two columns called "a"'),
        ("case_id,a\np,Hello\n", WIDE, "no column that could hold a rating"),
        ("case_id,label\np,a\nq,NA\n", TAGS, "may mean that there is none"),
        ("case_id,label\np,\n", TAGS, "lists no label"),
        (LONG + "p,r,4\n", {"column": "cluster=reader_id"}, "--column segment=HEADER too"),
        ("s,r1\nx,4\n", READERS | {"column": ["case_id=", "segment=s"]}, "names the cases"),
    ],
)
def test_a_fault_is_named_with_its_remedy(read, content, options, message):
    with pytest.raises(InputError) as error:
        read(content, table=RATINGS, **options)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        # Every anonymous row counts, and a named reader's only if it differs.
        ("case_id,rating\np,4\np,4\n", {}, "p -: 4; p -: 4"),
        ("case_id,round,rating\np,1,4\np,1,4\n", {}, "p -: 4; p -: 4"),
        (LONG + "p,r,4\np,r,4\np,r,5\n", {}, "p r: 4; p r: 5"),
        ("case_id,rater,a,b\np,r,1,2\np,r,1,2\np,r,1,3\n", WIDE, "p r: a=1 b=2; p r: a=1 b=3"),
        # A blank is a no only among ticks, in a row that has been rated.
        ("case_id,a,b\np,1,5\nq,,4\n", WIDE, "p -: a=1 b=5; q -: b=4"),
        ("case_id,a,b\np,x,5\nq,,4\ns,,\n", WIDE, "p -: a=1 b=5; q -: a=0 b=4"),
        ("case_id,a,b\np,1,\nq,,1\ns,,\n", WIDE, "p -: a=1 b=0; q -: a=0 b=1; s -: a=0 b=0"),
        ("case_id,a,b\np,1,0\nq,,1\n", WIDE, "p -: a=1 b=0; q -: b=1"),
        (
            "item,a,time,total,gender\np,4,95,4,F\nq,5,30,5,M\nMean,4.5,,,\n",
            WIDE,
            "p -: a=4; q -: a=5",
        ),
        ("item,a,time\np,4,95\n", WIDE | {"use": "a,time"}, "p -: a=4 time=95"),
        ("rater,a\nr,4\ns,5\n", WIDE | {"case": "all"}, "all r: a=4; all s: a=5"),
        ("a,b\n4,3\n5,2\n", WIDE | {"column": "case_id="}, "1 -: a=4 b=3; 2 -: a=5 b=2"),
        (
            "item,a,b\np,Neutral,Neutral\nq,Agree,Glad\n",
            WIDE | {"scale": ["Disagree,Neutral,Agree", "Cross,Sad,Neutral,Glad"]},
            "p -: a=2 b=3; q -: a=3 b=4",
        ),
        ("r1,r2\n4,\n,\n1,1\n", READERS, "1 r1: 4; 3 r1: 1; 3 r2: 1"),
        ("id,a (rater 1),a (rater 2)\np,4,5\n", READERS, "p rater 1: a=4; p rater 2: a=5"),
        (
            "case_id,rater,tags\np,r,a;b\np,s,\np,t,None\np,u,?\n",
            TAGS | {"split": ";", "missing": "?"},
            "p r: a=1 b=1; p s: a=0 b=0; p t: a=0 b=0",
        ),
        ("case_id,rater,tag\np,r,a\np,r,b\np,s,A\n", TAGS, "p r: a=1 b=1; p s: a=1 b=0"),
        ("case_id,tag\np,a\np,a\np,b\n", TAGS, "p -: a=0 b=1; p -: a=1 b=0; p -: a=1 b=0"),
    ],
)
def test_the_ratings_of_a_file(rated, content, options, expected):
    assert rated(content, **options) == expected


def test_tags_are_those_of_all_the_files_and_of_the_list(tmp_path):
    (tmp_path / "one.jsonl").write_text('{"case_id": "p", "tags": ["a"]}')
    (tmp_path / "two.jsonl").write_text('{"case_id": "q", "tags": []}')
    (names := tmp_path / "names.txt").write_text("a\nb\n")
    reading = Reading.of(RATINGS, layout="tags", label_names=names)
    rows = read_files([tmp_path / "*.jsonl"], reading).frame["case_id", "question", "rating"]
    assert sorted(rows.rows()) == [("p", "a", 1), ("p", "b", 0), ("q", "a", 0), ("q", "b", 0)]


def test_a_frame_may_have_typed_columns():
    frame = pl.DataFrame({"case_id": [7, 8], "tone": [2.5, float("nan")], "safe": [True, False]})
    rows = read_table("ratings", frame, Reading.of(RATINGS, layout="wide")).frame
    expected = [("7", "tone", 2.5), ("7", "safe", 1), ("8", "safe", 0)]
    assert rows["case_id", "question", "rating"].rows() == expected


BY_SYSTEM = "case_id=prompt_id,model reader_id=rater segment=model cluster=prompt_id"
RUBRICS = [
    (
        {"Poem": "case", "Rater": "reader", "Idea": "a", "Form": "b", "Total": "sum"},
        "--layout wide case_id=Poem reader_id=Rater",
    ),
    (
        {"id": "row", "prompt_id": "prompt", "model": "system", "response": "text"}
        | {"rater": "reader", "tone": "a", "fluency": "b", "time_spent": "seconds"},
        f"--layout wide {BY_SYSTEM}",
    ),
    (
        {"talk": "case", "Your name": "reader", "It was clear": "words", "It was new": "words"},
        f"--layout wide case_id=talk reader_id=Your name --scale {','.join(AGREE)}",
    ),
    (
        {"case_id": "case", "reader_id": "reader", "rude": "tick", "wrong": "flag"},
        "--layout wide",
    ),
    ({"product_id": "case", "stars": "a", "id": "row"}, "case_id=product_id rating=stars"),
    ({"clip": "row", "rater1": "a", "rater2": "b", "rater3": "c"}, "--layout readers case_id=clip"),
    (
        {"Respondent": "row", "Q1": "a", "Q2": "b"},
        "--layout wide reader_id=Respondent --case file",
    ),
]


@pytest.mark.parametrize("table", [RATINGS, RANKINGS], ids=["ratings", "rankings"])
@pytest.mark.parametrize(("headers", "offered"), RUBRICS, ids=range(len(RUBRICS)))
def test_a_rubric_is_refused_with_the_command_that_reads_it(read, table, headers, offered):
    assert offer(read, study(**headers), table=table) == f"ratings {offered}"


@pytest.mark.parametrize(
    ("headers", "offered"),
    [
        ({"item": "row", "Ana": "a", "Ben": "b"}, None),  # readers, or questions
        (
            {"ticket": "case", "rater": "reader", "topics": "list"},
            "ratings --layout tags case_id=ticket reader_id=rater label=topics --split ;",
        ),
        (
            {"item": "prompt", "metric": "system", "rater": "reader", "score": "a"},
            "ratings case_id=item reader_id=rater question=metric",
        ),
        (
            {"case_id": "prompt", "system": "system", "rating": "a"},
            "ratings case_id=case_id,system segment=system cluster=case_id",
        ),
        ({"case_id": "case", "question": "text", "rating": "a"}, "ratings question="),
    ],
    ids=range(5),
)
def test_ratings_are_never_merged_or_split_on_a_guess(read, headers, offered):
    assert offer(read, study(**headers), table=RATINGS) == offered


def test_nested_ratings_are_no_counts_of_votes(read):
    rows = [{"id": n, "ratings": {"depth": 1 + n % 5, "wit": 3}} for n in range(9)]
    assert offer(read, json.dumps(rows), "json") is None  # the keys may be readers
    expected = "ratings --layout wide case_id=id reader_id=rater --use ratings.*"
    assert offer(read, json.dumps([row | {"rater": "r"} for row in rows]), "json") == expected


def test_a_layout_of_rankings_offers_ratings_for_a_rubric(read):
    rubric = study(case_id="case", reader_id="reader", wit="a", depth="b")
    (warning,) = read(rubric, layout="grid").warnings
    assert spelt(warning.remedy) == "ratings --layout wide"
    ticks = study(case_id="case", reader_id="reader", rude="tick", wrong="tick")
    for content in rubric, ticks:
        assert offer(read, content, layout="one-hot") == "ratings --layout wide"


@pytest.mark.parametrize(
    ("label", "suggested"),
    [
        ("a", ["ratings rating=label"]),
        ("words", [f"ratings rating=label --scale {','.join(AGREE)}"]),
        ("flag", []),
    ],
)
def test_labels_that_may_be_a_scale_load_with_a_note(read, label, suggested):
    rows = read(study(case_id="case", reader_id="reader", label=label))
    assert (len(rows.frame), rows.warnings) == (36, [])
    assert [spelt(suggestion.remedy) for suggestion in rows.suggestions] == suggested


@pytest.mark.parametrize(
    ("headers", "offered"),
    [
        ({"judge": "reader", "score": "a", "fluency": "b"}, "--layout wide reader_id=judge"),
        ({"who": "reader", "rating": "a"}, "reader_id=who"),
    ],
)
def test_an_ignored_column_of_ratings_or_readers_is_named(read, headers, offered):
    (warning,) = read(study(case_id="case", **headers), table=RATINGS).warnings
    assert spelt(warning.remedy) == f"ratings {offered}"


@pytest.mark.parametrize(("table", "answer"), [(RATINGS, "rating"), (RANKINGS, "label")])
def test_segments_come_beside_the_answers(read, table, answer):
    content = study(case_id="case", rater="reader", by="system", of="prompt", **{answer: "a"})
    column = {"segment": "by", "cluster": "of"}
    (segments,) = read(content, table=table, column=column).beside
    assert segments.frame.rows()[:3] == [
        ("1", "north", "p0"),
        ("2", "south", "p0"),
        ("3", "north", "p1"),
    ]
    assert (segments.table, len(segments.frame)) == (SEGMENTS, 12)
    offered = offer(read, content, table=table, column={"case_id": "of", "segment": "by"})
    assert offered == f"{table.name} case_id=of,by segment=by"


def test_a_case_may_be_in_several_segments(read):
    rows = read("item,system\np,a;b\np,a\nq,\n", table=SEGMENTS, split=";")
    assert (rows.frame.rows(), rows.blank) == ([("p", "a", None), ("p", "b", None)], 1)
    with pytest.raises(InputError, match="another cluster"):
        read("case_id,segment,cluster\np,a,1\np,a,2\n", table=SEGMENTS)


def test_the_column_of_segments_may_be_part_of_the_case(read):
    content = study(prompt_id="prompt", model="system", rater="reader", rating="a")
    expected = "ratings segment=model case_id=prompt_id,model reader_id=rater"
    assert offer(read, content, table=RATINGS, column="segment=model") == expected
