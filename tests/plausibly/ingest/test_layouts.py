"""Which rows make a ranking, in each layout and when columns are missing."""

import shlex

import pytest

from plausibly.errors import InputError
from plausibly.ingest.parts import spell_warnings

CHOICES, GRID, PAIRS = ({"layout": layout} for layout in ("choices", "grid", "pairs"))
PAIR = "model_a,model_b,winner\n"
SURVEY = """\
StartDate,ResponseId,Q3_1,Q3_2,Q4
Start Date,Response ID,Rank these - a,Rank these - b,Age
"{""ImportId"":""startDate""}","{""ImportId"":""id""}","{""ImportId"":""1""}","{""ImportId"":""2""}",x
2020-01-02,R_1,2,1,40
"""
SURVEYED = GRID | {"use": ["q3_*"], "column": {"reader_id": "ResponseId"}}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        # Long
        ("label\na\na\nb\n", {}, "file -: a; file -: a; file -: b"),
        ("label,weight\na,3\nb,1\n", {"case": "poll"}, "poll - x1: b; poll - x3: a"),
        ("reader_id,label\nr,a\nr,a\nr,b\n,a\n,a\n", {}, "file -: a; file -: a; file r: a = b"),
        ("case_id,label,rank\n1,a,1\n1,b,2\n2,b,1\n", {}, "1 -: a > b; 2 -: b"),
        ("case_id,reader_id,label,score\n1,r,a,0.3\n2,r,b,1\n", {}, "1 r: a; 2 r: b"),
        (
            "reader_id,label,Score\nr,a,0.3\nr,b,90%\nr,c,0.9\n",
            {"higher_is_better": True},
            "file r: b = c > a",
        ),
        ("reader_id,label,score\nr,a,1\nr,b,2\n", {"column": {"rank": ""}}, "file r: a = b"),
        (
            "Title\nPatient;Dx;label\n1;a;x\n",
            {"column": {"case_id": "patient", "label": "DX"}},
            "1 -: a",
        ),
        (
            "site,id,label\na/b,c,x\na,b/c,x\n",
            {"column": {"case_id": "site,id"}},
            "a%2Fb/c -: x; a/b%2Fc -: x",
        ),
        (
            "case_id,reader_id,round,label,rank\n1/2,r,,a,1\n2,r,1,a,1\n2,r,1,b,2\n2,r,,a,1\n",
            {"case": "all"},
            "all r x1: a; all r x1: a; all r x1: a > b",
        ),
        # Choices
        (
            "1st,2nd,3rd\na,b\na,b\nc,,a\n,,\n",
            CHOICES,
            "file -: a > b; file -: a > b; file -: c > a",
        ),
        ("case_id,reader_id,x,y\n1,r,a,b\n1,r,a,b\n", CHOICES, "1 r: a > b; 1 r: a > b"),
        (
            "Our poll, 2020\ngold;silver;bronze\na, b;weight;round\n",
            CHOICES,
            "file -: a, b > weight > round",
        ),
        ("note,c2,c1\nn,a,b\n", CHOICES | {"use": ["c1,c2"]}, "file -: b > a"),
        ("Time,Rank [1],Rank [2]\n9:00,a,b\n", CHOICES | {"use": ["Rank [*]"]}, "file -: a > b"),
        (
            "x,y,z\n1st,2nd,3rd\na,b,c\n",
            CHOICES | {"use": ["?st", "?nd"], "skip_rows": 1},
            "file -: a > b",
        ),
        ("First,Fourth,Note,second choice,rank_3\na,d,n,b,c\n", CHOICES, "file -: a > b > c > d"),
        # Grid
        ("Name,a,b,note\nme,2,1,\nyou,,1,fine\n", GRID, "file -: b; file -: b > a"),
        ("a,b,c\n1,1.0,3\n,NA,1\n", GRID, "file -: a = b > c; file -: c"),
        ("1,2,3\n1,2,3\n", GRID, "file -: 1 > 2 > 3"),
        (",a,b\n0,1,2\n1,2,1\n", GRID, "file -: a > b; file -: b > a"),
        ("Reader ID;a;b\nr;0,5;0,75\n", GRID | {"higher_is_better": True}, "file r: b > a"),
        ("weight,a,b\n9,1,2\n", GRID, "file - x9: a > b"),
        ("weight,a,b\n3,1,2\n", GRID | {"column": {"weight": "weight"}}, "file - x3: a > b"),
        ("Weight,a,b\n1,3,2\n", GRID | {"column": {"weight": ""}}, "file -: Weight > b > a"),
        ("Unnamed: 0,a,b\n0,0,1\n", GRID | {"missing": ["0"]}, "file -: b"),
        ("Rank us [a],Rank us [b [c]]\n2nd,1st choice\n", GRID, "file -: b [c] > a"),
        ("Poll,May,v2\n\na,b,c\n1,2,3\n", GRID | {"skip_rows": 2}, "file -: a > b > c"),
        ("a;b\n1,250;1,3\n", GRID, "file -: a > b"),
        ("weight,a,b\n3,1,2\n", GRID | {"use": ["weight,a,b"]}, "file -: a > b > weight"),
        (SURVEY, SURVEYED | {"skip_rows": 2}, "file R_1: Q3_2 > Q3_1"),
        # Pairs
        (
            PAIR + "x,y,model_a\nx,y,Model A\nx,y,A\nx,y,X\n",
            PAIRS,
            "; ".join(["file -: x > y"] * 4),
        ),
        (
            PAIR + "x,y,Tie\nx,y,tie (bothbad)\nx,y,\nx,x,model_b\n",
            PAIRS,
            "file -: x; file -: x = y; file -: x = y",
        ),
        (PAIR + "b,a,a\nus,US,US\n", PAIRS, "file -: US > us; file -: a > b"),
        (
            "left,right,winner\nx,y,right\n",
            PAIRS | {"column": {"model_a": "left", "model_b": "right"}},
            "file -: y > x",
        ),
    ],
)
def test_the_rankings_of_a_file(ranked, text, options, expected):
    assert "; ".join(ranked(text, **options)) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("patient,reader_id,label,rank\n1,r,a,1\n2,r,a,1\n", {}, "line 3: .* --column case_id="),
        ("case_id,label,rank\n1,a,1\n1,a,2\n", {}, "line 3: .* --column reader_id="),
        ("reader_id,label,score\nr,a,1\nr,b,2\n", {}, "--higher-is-better"),
        ("label,rank,score\na,1,9\n", {"higher_is_better": True}, "--column rank="),
        (PAIR + "x,y,x\n", {}, "--layout pairs"),
        ("a,b\n1,2\n", {}, "name its --layout"),
        ("a,b\nb,a\n", CHOICES, "--no-header"),
        ("email,dx1,dx2\nme,a,b\n", CHOICES, '"email" may not be a choice'),
        ("1st,2nd,truth\na,b,b\n", CHOICES, '"truth" may not be a choice'),
        ("Q1 first,Q1 second,Q2 first\na,b,b\n", CHOICES, "one ranking's"),
        ("Respondent ID,a,b\n1,1,2\n", GRID, '"Respondent ID" may not be a label'),
        ("n,a,b,c\n1,1,2,3\n2,1,2,3\n3,1,2,3\n4,1,2,3\n", GRID, '"n" may not be a label'),
        ("gold,silver,time\na,b,1:00\nb,a,2:00\na,b,3:00\n", CHOICES, '"time" may not be'),
        ("c2,c1\na,b\n", CHOICES | {"use": ["c*"]}, "not in the order of their numbers"),
        ("1st,2nd\na,b\n", CHOICES | {"use": ["Q*"]}, 'no column for --use "Q'),
        ("a,b\n1,2\n1,last\n", GRID, 'line 3: the rank of "b" is "last".* --use'),
        ("age,a,b\n40,1,2\n", GRID, '"age" may not be a label'),
        ("Price,Weight,Battery\n2,1,3\n", GRID, '"Weight" may be a label'),
        ("id,Rank these,,\n9,1,2,3\n", GRID | {"use": ["Rank*"]}, "no header"),
        ("label,Count\na,30\n", {}, "--column weight="),
        ("label,rank\na,90%\n", {}, "line 2: .* --higher-is-better"),
        ("a,b\nb,a\n", CHOICES | {"use": ["*"]}, "--no-header"),
        ("a,a\n1,2\n", GRID, 'two columns called "a"'),
        ("a,,b\n1,2,3\n", GRID, "line 2: .* no header"),
        (SURVEY, SURVEYED | {"skip_rows": 1}, "--skip-rows 2"),
        (PAIR + "x,y,x\nx,y,z\n", PAIRS, 'line 3: winner is "z", which is neither'),
        (PAIR + "a,b,a\nb,c,a\n", PAIRS, 'line 3: winner is "a", which is neither'),
        (PAIR + "x,model_a,model_a\n", PAIRS, "two ways"),
        (PAIR + "tie,scarf,tie\n", PAIRS, "two ways"),
        (PAIR + "x,,x\n", PAIRS, "line 2: model_b is blank"),
    ],
)
def test_what_is_ambiguous_is_refused(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (PAIR + "x,y,x\n", PAIRS, ["unseen"] * 2),
        (PAIR + "x,y,x\n", PAIRS | {"omitted": "below"}, ["below"] * 2),
        (
            "round,label,omitted\n1,a,below\n1,b,\n2,a,\n",
            {"omitted": "unseen"},
            ["below", "below", "unseen"],
        ),
        ("label\na\n", {}, [None]),
    ],
)
def test_omitted_is_stored_unless_the_ranking_says(read, text, options, expected):
    assert read(text, **options).frame["omitted"].to_list() == expected


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("1st,2nd\na,\n", CHOICES, 'as choices, best first: "1st", "2nd"'),
        ("reader_id,a,b\nr,1,\ns,,\n", GRID, "Skipped 1 row with no label"),
        ("1st,2nd\na,none\n", CHOICES, "--missing none"),
        ("reader_id,Rank\nr,a;b;\ns,b;a;\n", CHOICES, "--split ';'"),
        ("label,score\na,1\n", {"column": {"rank": "score"}}, "--higher-is-better"),
        ("reader_id,label\n7.0,a\n", {}, '"7.0" is not the same as "7"'),
        ('label\trank\n"a\t1\nb"\t2\n', {}, "line 2: a quote opens a cell that runs on"),
        ("patient,label\n1,a\n", {}, "--column case_id=HEADER"),
        ("reader_id,label,rank\nr,a,1\n,b,2\n", {}, "line 3: reader_id is blank"),
    ],
)
def test_a_guess_is_never_silent(read, text, options, said):
    rows = read(text, **options)
    warnings = spell_warnings(rows.warnings, lambda remedy: shlex.join(remedy.as_flags()))
    assert said in "\n".join([*rows.describe(), *warnings])


def test_a_warning_that_no_option_would_avoid_offers_no_command(read):
    (warning,) = read("reader_id,label\n7.0,a\n").warnings
    assert warning.remedy is None


def test_files_with_no_reader_are_a_reader_each(project):
    files = [
        project.write(name, "case_id,label,rank\n1,a,1\n1,b,2\n") for name in ("x.csv", "y.csv")
    ]
    assert "added 2 rankings" in project.ok("load", "rankings", *files, "./x.csv").out


def test_pooled_files_keep_a_readers_rankings_apart(project):
    files = [
        project.write(name, "reader_id,label,rank\nr,a,1\nr,b,2\n") for name in ("x.csv", "y.csv")
    ]
    assert "added 2 rankings" in project.ok("load", "rankings", *files, "--case", "all").out
