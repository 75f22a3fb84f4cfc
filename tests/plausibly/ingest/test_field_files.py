"""Files in the shapes that people's tools write, and the command that is offered for each."""

import shlex

import polars as pl
import pytest

import plausibly
from plausibly.errors import InputError
from tests.plausibly.ingest.formats import FORMATS

SHOWN = """
    select format('{} {}{}: {}', case_id, coalesce(reader_id, '-'), concat(' x' || weight), string_agg(tie, ' > ' order by rank))
    from (
        select case_id, reader_id, round, weight, rank, string_agg(label, ' = ' order by label) as tie
        from rankings group by all
    )
    group by case_id, reader_id, round, weight order by 1
"""  # noqa: E501
QUALTRICS = """\
StartDate,Progress,ResponseId,Q2_1,Q2_2,Q2_2_TEXT
Start Date,Progress,Response ID,"Sort them,
best first - Tea - green","Sort them,
best first - Other","Sort them,
best first - Other - Text"
"{""ImportId"":""a""}","{""ImportId"":""b""}","{""ImportId"":""c""}",d,e,f
2024-01-02 10:00:00,100,R_1,2,1,7
2024-01-02 11:00:00,100,R_2,1,2,
"""
# A file's suffix, its content, the options that read it, and its rankings.
FILES = [
    (
        "csv",
        "fold,photo,owl,kite,total\nx,1.jpg,5,2,7\nx,2.jpg,0,4,4\ny,3.jpg,0,0,0\n",
        {"layout": "counts", "column": {"case_id": "photo"}},
        "1.jpg - x2: kite; 1.jpg - x5: owl; 2.jpg - x4: kite",
    ),
    (
        "jsonl",
        '{"uid": "a", "tally": {"yes": 7, "no": 2}, "about": {"text": "Hi"}}\n'
        '{"uid": "b", "tally": {"maybe": 3}}\n',
        {"layout": "counts", "column": {"case_id": "uid"}, "use": "tally.*"},
        "a - x2: no; a - x7: yes; b - x3: maybe",
    ),
    (
        "csv",
        "note,id,rater_id,unsure,owl,kite\nA bird,p,1,False,1,0\nA bird,p,2,False,1,1\nDark,q,1,True,0,0\n",  # noqa: E501
        {"layout": "one-hot", "column": {"case_id": "id"}},
        "p 1: owl; p 2: kite = owl",
    ),
    (
        "csv",
        "owl,kite,owl\n,kite,kite\nowl,,owl\n",
        {"layout": "readers", "no_header": True},
        "1 1: owl; 1 2: kite; 1 3: owl; 2 2: kite; 2 3: kite; 3 1: owl; 3 3: owl",
    ),
    (
        "csv",
        "photo,Ana,Ben,majority\np,owl,owl,owl\nq,kite,owl,kite\n",
        {"layout": "readers", "column": {"case_id": "photo"}},
        "p Ana: owl; p Ben: owl; q Ana: kite; q Ben: owl",
    ),
    (
        "csv",
        "sentence,judge,sys1Number,sys1Id,sys2Number,sys2Id,sys3Number,sys3Id,sys1rank,sys2rank,sys3rank\n"
        "s,j,4,x,5,y,6,z,2,1,2\ns,j,4,z,5,y,6,x,2,-1,1\n",
        {"layout": "slots", "column": {"case_id": "sentence"}, "missing": "-1"},
        "s j: x > z; s j: y > x = z",
    ),
    (
        "csv",
        "Area,1st,2nd,3rd,Count\nN,a,a,b,7\nN,b,overvote,a,2\nS,Undervote,b,,1\nS,overvote,a,,4\n",
        {"layout": "choices"},
        "file - x1: b; file - x2: b; file - x7: a > b",
    ),
    (
        "csv",
        "a,b\nb\nb,a,c\n",
        {"layout": "choices", "no_header": True},
        "file -: a > b; file -: b; file -: b > a > c",
    ),
    (
        "csv",
        "ID,Start time,Sort these\n1,2024-01-02 10:00,a;b;c;\n2,2024-01-02 11:00,c;a;b;\n",
        {"column": {"reader_id": "ID", "label": "Sort these"}, "split": ";", "ordered": True},
        "file 1: a > b > c; file 2: c > a > b",
    ),
    (
        "csv",
        "Respondent,Tea [green],Tea [black],Cake [plum],Cake [other]\nr,1,2,2,1\n",
        {"layout": "grid", "column": {"reader_id": "Respondent"}},
        "Cake r: other > plum; Tea r: green > black",
    ),
    (
        "csv",
        QUALTRICS,
        {"layout": "grid", "use": "Q2_*", "column": {"reader_id": "ResponseId"}},
        "file R_1: Other > Tea - green; file R_2: Tea - green > Other",
    ),
    (
        "csv",
        'case_id,reader_id,label\n1,r,a|b\n1,s,b\n2,r,"[\'a\', \'c\']"\n2,s,"{""choices"": [""c""]}"\n',  # noqa: E501
        {"split": "|"},
        "1 r: a = b; 1 s: b; 2 r: a = c; 2 s: c",
    ),
    (
        "jsonl",
        '{"case_id": 1, "label": ["a", 2]}\n{"case_id": 1, "label": ["a"]}\n'
        '{"case_id": 2, "label": []}',
        {},
        "1 -: 2 = a; 1 -: a",
    ),
    (
        "json",
        '{"p": {"votes": [{"label": "a", "worker": 1}, {"label": "b", "worker": 2}]}, "q": {"votes": []}}',  # noqa: E501
        {"column": {"case_id": "id", "label": "votes[].label", "reader_id": "votes[].worker"}},
        "p 1: a; p 2: b",
    ),
    (
        "jsonl",
        '{"uid": "p", "answers": [{"label": "a", "worker": 1}, {"label": "a", "worker": 2}]}',
        {"column": {"case_id": "uid", "label": "answers[].label", "reader_id": "answers[].worker"}},
        "p 1: a; p 2: a",
    ),
    ("csv", "Task,Annotator ID,answer\n1,w,a\n1,w,b\n2,v,a\n", {}, "1 w: a = b; 2 v: a"),
    (
        "csv",
        "image_id,label\n1,a\n1,a\n2,b\n",
        {"column": {"case_id": "image_id"}},
        "1 -: a; 1 -: a; 2 -: b",
    ),
    (
        "csv",
        "id,model_a,model_b,winner_model_a,winner_model_b,winner_tie\n1,x,y,0,1,0\n2,x,y,0,0,1\n",
        {"layout": "pairs"},
        "file -: x = y; file -: y > x",
    ),
    ("csv", "label_a,label_b,winner\nx,y,Tie (unsure)\n", {"layout": "pairs"}, "file -: x = y"),
    (
        "csv",
        "reader_id,a,b\nr,1,2\ns,2,1\nMean,1.5,1.5\nTotal,3,3\n",
        {"layout": "grid"},
        "file r: a > b; file s: b > a",
    ),
    (
        "csv",
        ",count,owl,kite,class,photo\n0,3,1,2,1,p\n1,4,4,0,0,q\n",
        {"layout": "counts", "column": {"case_id": "photo"}},
        "p - x1: owl; p - x2: kite; q - x4: owl",
    ),
    (
        "jsonl",
        '{"album_id": 1, "photo_id": "p", "labels": ["a", "a"]}\n'
        '{"album_id": 1, "photo_id": "q", "labels": ["a", "b"]}\n',
        {"column": {"case_id": "photo_id", "label": "labels[]"}},
        "p -: a; p -: a; q -: a; q -: b",
    ),
    (
        "csv",
        "id,created,rater,owl,kite\np,1700000001,r,1,0\nq,1700000002,r,0,1\n",
        {"layout": "one-hot", "column": {"case_id": "id"}},
        "p r: owl; q r: kite",
    ),
    (
        "cat",
        "# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n3: {},{2},1\n",
        {},
        "file - x3: b > a",
    ),
]
# An object of rows can't be told from one of columns until an option names a key in it.
GUESSED = [file for file in FILES if file[0] != "json"]


def shown(project):
    return "; ".join(text for (text,) in project.sql(SHOWN))


@pytest.mark.parametrize(("suffix", "content", "options", "expected"), FILES, ids=range(len(FILES)))
def test_with_its_options(read, ranked, suffix, content, options, expected):
    assert "; ".join(ranked(content, suffix, **options)) == expected
    assert read(content, suffix, **options).warnings == []


@pytest.mark.parametrize(
    ("suffix", "content", "options", "expected"), GUESSED, ids=range(len(GUESSED))
)
def test_without_them_the_command_is_offered(project, suffix, content, options, expected):
    said = project.call("load", "rankings", project.write(f"file.{suffix}", content)).err
    if options:
        _, *command = shlex.split(said.splitlines()[-1])
        assert project.ok(*command).err == ""
    assert shown(project) == expected


@pytest.mark.parametrize(
    ("content", "options", "offered"),
    [
        ("image,a,b\np,30,4\nq,0,12\n", "--layout grid", "--layout counts --column case_id=image"),
        ("rater,a,b\nr,1,0\ns,0,1\n", "--layout grid", "--layout one-hot"),
        ("label,votes\na,30\nb,4\n", "--column rank=votes", "--column rank= --column weight=votes"),
        ("x,label\n" + "1,a\n" * 1000, "", "is read as one case, from 1,000 rows"),
        ("item,task,label\n1,x,a\n2,x,a\n", "", "--column case_id=item"),
        ("a,b\nx,NA\nx,x\n", "--layout readers", "--missing NA"),
        ("case_id,label\n1,0\n1,-1\n2,1\n", "--db other.duckdb", "--db other.duckdb"),
    ],
    ids=range(7),
)
def test_a_suspicious_fit(project, content, options, offered):
    assert (
        offered
        in project.call("load", "rankings", project.write("f.csv", content), *options.split()).err
    )


@pytest.mark.parametrize(
    "labels",
    [
        ["Acne, mild", "Acne, severe", "Acne"],
        ["cards > lost", "cards > new"],
        ["C#", "C"],
        ["-1", "1"],
    ],
)
def test_labels_that_only_look_like_lists_or_codes(read, labels):
    assert read(FORMATS["csv"]([["label"], *([label] for label in labels)])).warnings == []


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            "id,a,b\np,0.5,0.5\nq,0.2,1\nr,1,1\n",
            {"layout": "counts"},
            "line 2: .* 2 rows can't be read",
        ),
        ("a,b\n1,0\n0,1\n1,1\n0,2\n", {"layout": "one-hot"}, 'line 5: "b" is "2"'),
        ("a1,a2\nx,y\n", {"layout": "slots"}, "no numbered pairs"),
        ("a1,a2,rank1,rank2\nx,,1,2\n", {"layout": "slots"}, "line 2: label is blank"),
        ("label,fold\na,x\n", {"where": "fold=y"}, "no row that --where keeps"),
        ("label\na\n", {"where": "fold=y"}, 'no column "fold" for --where'),
        ("label,rank\na;b,1\n", {"split": ";", "ordered": True}, "has a column rank"),
        (
            "model_a,model_b,winner_model_a,winner_model_b\nx,y,1,1\n",
            {"layout": "pairs"},
            "two outcomes",
        ),
    ],
)
def test_faults(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_where_takes_any_value_of_a_header_and_every_header(ranked):
    text = "fold,lang,label\nx,en,a\ny,en,b\nz,en,c\nx,fr,d\n"
    assert ranked(text, where=["fold=x", "Fold=y", "lang=en"]) == ["file -: a", "file -: b"]


def test_a_case_with_no_answers_keeps_its_number(ranked):
    found = ranked("a,a\n\n,\nb,b\n", layout="readers", no_header=True)
    assert found == ["1 1: a", "1 2: a", "3 1: b", "3 2: b"]


def test_texts_that_share_sentences_are_no_readers(read):
    rows = "".join(f"{n},Text {n},Text {n + 1},a,{'ab'[n % 2]},a\n" for n in range(9))
    assert read("id,one,two,r1,r2,r3\n" + rows, layout="readers").ignored == ["one", "two"]


def test_a_question_over_several_columns(ranked):
    text = "Respondent ID,Sort these,,Age\n,Tea,Cake,Response\n9,2,1,40\n"
    assert ranked(text, layout="grid") == ["file -: Cake > Tea"]


@pytest.mark.parametrize("suffix", ["parquet", "json", "jsonl"])
def test_lists_side_by_side_are_read_in_step(ranked, suffix):
    table = [["id", "votes"], ["p", {"label": ["a", "b"], "by": [1, 2]}]]
    column = {"case_id": "id", "label": "votes.label[]", "reader_id": "votes.by[]"}
    assert ranked(FORMATS[suffix](table), suffix, column=column) == ["p 1: a", "p 2: b"]
    table[1][1]["by"].pop()
    with pytest.raises(InputError, match="differ in length"):
        ranked(FORMATS[suffix](table), suffix, column=column)


def test_ballot_rules_are_named(read):
    out = " ".join(read(FILES[6][1], layout="choices").describe())
    for said in (
        "overvote ends the ballot, in 2 rows",
        "undervote",
        "best place",
        "4 of the ballots blank",
    ):
        assert said in out


@pytest.mark.parametrize(
    ("kind", "content", "column"),
    [
        ("documents", "document_id,text,label\n1,a b,0\n2,a c,1\n-1,b c,-1\n", "known_label"),
        ("gold", "case_id,label\n1,0\n2,1\n-1,-1\n", "label"),
        ("rankings", "case_id,reader_id,label\n1,-1,0\n2,r,1\n-1,r,-1\n", "label"),
        ("rankings", "case_id,label\n1,0\n2,1\n-1,-1\n", "label"),
        ("labels", "label\n0\n1\n-1\n", "label"),
        ("predictions", "case_id,label,score\n1,a,0\n1,b,1\n-1,a,-1\n", "score"),
        ("word-counts", "document_id,word,count\n1,0,1\n1,1,1\n-1,-1,1\n", "word"),
    ],
)
def test_loading_again_with_missing_leaves_none_stored(project, kind, content, column):
    table = kind.replace("-", "_")
    project.load(kind, content, "--missing=")
    project.load(kind, content, "--missing=-1")
    assert project.sql(
        f"select {column}::int from {table} where {column} is not null order by 1"
    ) == [(0,), (1,)]
    if kind == "documents":
        assert project.sql("select text from documents where document_id = '-1'") == [("b c",)]


def test_aggregate_takes_the_same_options():
    counts = pl.DataFrame({"photo": ["p", "q"], "fold": [1, 2], "owl": [6, 0], "kite": [3, 1]})
    found = plausibly.aggregate(
        counts, layout="counts", column={"case_id": "photo"}, where={"fold": 1}
    )
    assert found.plausibilities["plausibility"].to_list() == pytest.approx(
        [7 / 11, 4 / 11], abs=0.02
    )
    with pytest.raises(InputError, match=r"layout='counts', column={'case_id': 'photo'}"):
        plausibly.aggregate(counts.drop("fold"))


def test_a_title_over_readers_with_no_header_is_doubted(project):
    options = "--layout", "readers", "--no-header"
    said = project.load("rankings", "Our study\nyes,no\nno,no\nyes,yes\n", *options).err
    assert project.ok(*shlex.split(said.splitlines()[-1])[1:]).err == ""
    assert project.sql("select count(*), count(distinct label) from rankings") == [(6, 2)]


@pytest.mark.parametrize(
    ("content", "layout", "expected"),
    [
        ("1st,2nd,Count\na,Undervote.,4.0E+01\n", "choices", [("a", 40)]),
        ("reader_id,a,b\nr,1,2\nMean,1,2\nFrom our survey\n", "grid", [("a", None), ("b", None)]),
    ],
)
def test_as_a_spreadsheet_leaves_it(read, content, layout, expected):
    assert read(content, layout=layout).frame["label", "weight"].rows() == expected
