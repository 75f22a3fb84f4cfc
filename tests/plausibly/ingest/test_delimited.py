"""CSV as people save it, and files that must be refused."""

import csv
import io
import uuid
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plausibly.errors import InputError
from plausibly.ingest.formats import delimited
from plausibly.ingest.tables import LABELS, RANKINGS
from tests.plausibly.ingest.formats import as_csv

HEADER = "case_id,reader_id,label,rank\n"
CLEAN = HEADER + '007,r1,NA,1\n007,r1,"O\'Brien, ""Jr""",2.5\n1234567890123456789,,Café,1\n'
ROWS = [
    ("007", "r1", "NA", 1.0),
    ("007", "r1", 'O\'Brien, "Jr"', 2.5),
    ("1234567890123456789", None, "Café", 1.0),
]


def rewritten(**dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(csv.reader(io.StringIO(CLEAN)))
    return text.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\n\n,,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",r1,", " , r1\u00a0, "),
        CLEAN.replace(HEADER, " Case ID,Reader_id ,LABEL,Rank\n"),
        CLEAN + CLEAN,
        CLEAN.replace(",r1,", ", r1,  "),
        CLEAN.replace(",1\n", ",\uff11\n"),
        'Study "A", wave 2\n\n' + CLEAN,
        '"Study A,\nwave 2"\n' + CLEAN,
        '"Study A, wave 2\n' + CLEAN,
        rewritten(delimiter=";").replace("2.5", "2,5"),
        rewritten(delimiter="\t"),
        rewritten(quoting=csv.QUOTE_ALL),
        "sep=;\n" + rewritten(delimiter=";"),
        CLEAN.replace(HEADER, "CaseID,Reader.ID,Label,Rank\n"),
        CLEAN + "\ufeff" + CLEAN,
        CLEAN + "007,r1,unranked,NA\n007,r1,unranked,-\n",
    ],
)
def test_ways_of_saving_a_file(read, content):
    assert read(content).frame.select(RANKINGS.required).rows() == ROWS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('"a\nb",c\n1,2\n', "a\nb > c"),
        ('c,d,"a\nb",e\n2,,1,\n', "a\nb > c"),
        ('Title\n\n"a\r\nb, x, y";c\n1;2\n', "a\r\nb, x, y > c"),
    ],
)
def test_a_header_may_hold_a_line_break(ranked, content, expected):
    assert ranked(content, layout="grid") == [f"file -: {expected}"]


def test_lists_in_cells_do_not_decide_the_delimiter(ranked):
    found = ranked("row,answer\n" + "1,a;b;c;d\n" * 2, split=";")
    assert found == ["file -: a = b = c = d"] * 2


def test_lines_are_counted_past_a_header_with_a_line_break(read):
    with pytest.raises(InputError, match='line 5: rank is "first"'):
        read('"Study\nA"\n"a\nnote",' + HEADER + "n,a,r,x,first\n")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(read, encoding):
    with pytest.raises(InputError, match="--encoding"):
        read(CLEAN.encode(encoding))
    rows = read(CLEAN.encode(encoding), encoding=encoding)
    assert rows.frame.select(RANKINGS.required).rows() == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "a,r,x,1\na,r,y,first\n", 'line 3: rank is "first", which is not a number'),
        ("title\n" + HEADER + '\na,r,"x\ny",1\na,r,y,?\n', 'line 6: rank is "?"'),
        (HEADER + "a,r,x,nan\na,r,y,inf\n", 'line 3: rank is "inf"'),
        (HEADER + 'a,r,x,"1,000"\n', 'rank is "1,000", which could be thousands'),
        (HEADER + ",r,x,1\n", "line 2: case_id is blank"),
        (HEADER + "a,r,x,1,2\n", 'line 2: "2" is in column 5'),
        (HEADER + "a,r,x\n", 'line 2: the row ends at "x", before the column rank'),
        (HEADER + 'a,r,x,1\na,r,"y,2\na,r,z,3\n', "line 3: a quoted cell does not end"),
        ("weight," + HEADER + "1.5,a,r,x,1\n", 'line 2: weight is "1.5"'),
        ("weight," + HEADER + "0,a,r,x,1\n", 'line 2: weight is "0"'),
        ("weight," + HEADER + "1e30,a,r,x,1\n", 'line 2: weight is "1e30"'),
        ("weight," + HEADER + "2.000,a,r,x,1\n", "could be thousands"),
        ("omitted," + HEADER + "above,a,r,x,1\n", 'line 2: omitted is "above"'),
        ("case_id,reader_id,rank\na,r,1\n", "has no column label"),
        ("Rank," + HEADER + "1,a,r,x,2\n", "two columns called rank"),
        (HEADER, "no rankings"),
        ("", "has no column label"),
        (HEADER + "1.23457E+18,r,x,1\n", "long id that has lost digits"),
        ({"case_id": ["a"], "reader_id": [1], "label": ["x"], "rank": ["?"]}, 'row 1: rank is "?"'),
        ({"case_id": [["a"]], "label": ["x"]}, 'row 1: "case_id" is a list or an object'),
        (HEADER + 'a,r,"x,1\na,r,"y",2\n', "line 2: a quoted cell does not end"),
        (HEADER + 'a,r\ta,x,1,\r\ra,r,"x\r\ny",1\ra,r,y,?', 'line 6: rank is "?"'),
    ],
)
def test_a_fault_is_named_with_its_place(read, content, message):
    with pytest.raises(InputError) as error:
        read(content)
    assert message in str(error.value)
    assert "file." in str(error.value)


def test_what_is_left_behind_is_counted(read):
    rows = read("note,round," + HEADER + "n,1,a,r,x,1\nm,1.0,a,r,x,1.0\nn,1,a,r,,2\nn,1,a,r,y,\n")
    assert (len(rows.frame), rows.duplicates, rows.blank, rows.ignored) == (1, 1, 2, ["note"])


def test_one_label_with_two_categories(read):
    with pytest.raises(InputError, match=r'line 4: label "x" .* line 2'):
        read("label,category\nx,low\ny,low\nx,high\n", table=LABELS)


def test_parquet_types(read):
    columns = {
        "case_id": [2**63 - 1],
        "reader_id": pa.array([uuid.UUID(int=7).bytes], pa.uuid()),
        "label": pa.array(["x"]).dictionary_encode(),
        "rank": pa.array([2], pa.int8()),
        "weight": [Decimal("3.000")],
        "round": [4.0],
        "omitted": ["Unseen"],
    }
    expected = (str(2**63 - 1), str(uuid.UUID(int=7)), "x", 2.0, 3, "4", "unseen")
    assert read(columns).frame.rows() == [expected]


@given(
    rows=st.lists(
        st.tuples(*[st.text('ab ",\n\r', max_size=9).map("x{}x".format)] * 2), min_size=1
    ),
    size=st.integers(1, 40),
)
def test_a_block_may_end_anywhere(read, monkeypatch, rows, size):
    monkeypatch.setattr(delimited, "_FIRST_BLOCK", size)
    monkeypatch.setattr(delimited, "_BLOCK", size)
    content = as_csv([["case_id", "label"], *rows])
    assert read(content).frame.select("case_id", "label").rows() == rows
    with pytest.raises(InputError, match=f"line {len(content.splitlines()) + 1}: case_id is blank"):
        read(content + b",x")
