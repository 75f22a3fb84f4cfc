"""Files that could be misread: the command that is offered, and what a load says that it found."""

import io
import logging
import random
import zipfile

import pytest

import plausibly
from plausibly.errors import InputError
from plausibly.ingest.reading import MisfitError
from plausibly.ingest.tables import DOCUMENTS, MATCHES


def study(**headers):
    """Write 30 cases of 3 readers' answers, with the named facts under these headers."""
    lots, rows = random.Random(0), []
    for case in range(30):
        truth = lots.randrange(3)
        for reader in lots.sample(range(6), 3):
            label = truth if lots.random() < 0.7 else lots.randrange(3)
            facts = {
                "case": f"c{case}",
                "reader": f"r{reader}",
                "label": ("elm", "oak", "yew")[label],
                "number": label,
                "truth": ("elm", "oak", "yew")[truth],
                "row": len(rows),
                "group": "xy"[case % 2],
                "page": f"p{case // 10}",
                "same": "T0",
                "noise": lots.choice("uv"),
                "seconds": lots.randrange(100, 400),
                "trust": 0.5 + reader / 16,
                "remark": "hard" * (len(rows) % 9 == 0),
            }
            rows.append(",".join(str(facts[fact]) for fact in headers.values()))
    return "\n".join([",".join(headers), *rows])


def offer(read, *file, **options):
    with pytest.raises(MisfitError) as stop:
        read(*file, **options)
    return stop.value.remedy and " ".join(stop.value.remedy.as_flags()).replace("--column ", "")


def two_questions(first, second):
    rows = (
        f"{case},{reader},{question},{labels[(case + reader) % 3 == 0]}\n"
        for case in range(6)
        for reader in range(3)
        for question, labels in enumerate([first, second])
    )
    return "case_id,reader_id,question,label\n" + "".join(rows)


@pytest.mark.parametrize(
    ("headers", "offered"),
    [
        (
            {
                "n_id": "row",
                "orig_id": "case",
                "worker_code": "reader",
                "response": "label",
                "task": "group",
            },
            "case_id=orig_id reader_id=worker_code label=response",
        ),
        (
            {"subject_ids": "case", "user_name": "reader", "task": "same", "choice": "label"},
            "case_id=subject_ids reader_id=user_name label=choice",
        ),
        ({"task": "group", "image_id": "case", "answer": "label"}, "case_id=image_id label=answer"),
        ({"photo": "case", "response": "label"}, "case_id=photo label=response"),
        (
            {"item": "case", "worker": "reader", "answer": "truth", "my_choice": "label"},
            "case_id=item reader_id=worker label=my_choice",
        ),
        (
            {
                "page_id": "page",
                "unit": "case",
                "rater": "reader",
                "t": "trust",
                "s": "seconds",
                "a": "number",
            },
            "case_id=unit reader_id=rater label=a",
        ),
        ({"Bild": "case", "Wer": "reader", "Was": "label"}, "case_id=Bild reader_id=Wer label=Was"),
        (
            {"image": "case", "user": "reader", "t": "trust", "s": "seconds", "status": "noise"},
            None,
        ),
        ({"image": "case", "user": "reader", "answer_a": "label", "answer_b": "noise"}, None),
        ({"image": "row", "width": "seconds", "depth": "trust"}, None),
        ({"case_id": "case", "reader_id": "reader", "label": "remark", "tree": "label"}, None),
    ],
    ids=lambda value: ",".join(value) if isinstance(value, dict) else "",
)
def test_only_the_one_plausible_study_is_offered(read, headers, offered):
    assert offer(read, study(**headers)) == offered


@pytest.mark.parametrize(
    "headers",
    [
        {
            "item": "case",
            "worker": "reader",
            "answer": "label",
            "gold": "truth",
            "batch_id": "page",
            "id": "row",
        },
        {"task": "case", "worker": "reader", "label": "label", "question": "same"},
        {"item": "case", "answer": "label", "task_group": "group"},
        {"item": "case", "worker": "reader", "answer": "truth", "browser": "noise"},
    ],
    ids=",".join,
)
def test_usual_headers_that_make_a_study_are_taken(read, headers):
    assert len(read(study(**headers)).frame) == 90


def test_a_case_may_be_a_date(ranked):
    text = "item,worker,answer,image\n2024-01-02,r,a,p\n2024-01-02,s,b,p\n"
    assert ranked(text) == ["2024-01-02 r: a", "2024-01-02 s: b"]


def test_a_command_is_tried_on_the_whole_file(read):
    text = "case_id,kind\n" + "".join(f"case-{n // 4},{'ab'[n % 3 > 0]}\n" for n in range(30_000))
    assert offer(read, text + "last,NA\n") == "label=kind --missing NA"


@pytest.mark.parametrize("second", ["ab", "cd"])
def test_several_questions_are_not_merged(read, second):
    text = two_questions("ab", second)
    assert offer(read, text) == "case_id=case_id,question"
    assert read(text, column={"case_id": "case_id,question"}).frame["case_id"].n_unique() == 12
    assert read(text, as_is=True).duplicates == 18 * (second == "ab")


def test_a_few_duplicates_and_unranked_labels_are_ordinary(read):
    text = study(case_id="case", reader_id="reader", label="label")
    assert read("\n".join([text, *text.splitlines()[1:9]])).duplicates == 8
    ranks = "".join(f"{n},a,1\n{n},b,\n{n},c,\n" for n in range(9))
    assert read("reader_id,label,rank\n" + ranks).blank == 18


@pytest.mark.parametrize(
    ("text", "options", "offered"),
    [
        ("a,b,c\n1,2,3\n3,1,2\n", {"layout": "choices"}, "--layout grid"),
        ("a,b,c\n1,2,0\n0,0,1\n", {"layout": "grid"}, "--layout grid --missing 0"),
        ("a,b,c\n1,2,0\n0,2,1\n", {"layout": "grid"}, None),
        ("label,rank\na,1\nb,-99\n", {}, "--missing=-99"),
    ],
)
def test_a_doubtful_number_stops_the_load(read, text, options, offered):
    assert offer(read, text, **options) == offered
    assert read(text, **options, as_is=True).warnings == []


def test_numbered_candidates_and_places_from_0_are_ordinary(ranked):
    assert ranked("1st,2nd\n7,3\n", layout="choices") == ["file -: 7 > 3"]
    assert ranked("label,rank\na,0\nb,1\n") == ["file -: a > b"]


def test_a_load_a_source_and_a_function_say_what_they_found(project, caplog):
    found = 'Found 2 cases in "item"; 1 reader in "rater"; 2 labels in "vote".'
    with caplog.at_level(logging.INFO, "plausibly"):
        plausibly.aggregate([{"item": n, "rater": "r", "vote": "ab"[n]} for n in range(2)])
    assert found in caplog.text
    assert found in project.load("rankings", "item,rater,vote\n1,r,a\n2,r,b\n").out
    project.write("plausibly.toml", '[[source]]\nkind = "rankings"\npath = "rankings.csv"\n')
    assert found in project.run().err


def test_texts_need_no_ids(project, read):
    project.load("documents", "text,label\nred fox,x\nred fox,y\ngrey owl,\n")
    project.load("documents", "text,label\ngrey owl,y\nred fox,x\nred fox,y\nnew,\n")
    stored = project.sql("select text, known_label from documents order by all")
    assert stored == [("grey owl", "y"), ("new", None), ("red fox", "x"), ("red fox", "y")]
    assert offer(read, "tweet_id,text\n1,a\n", table=DOCUMENTS) == "document_id=tweet_id"
    assert "ends in .0" in str(read("document_id\n1.0\n", table=DOCUMENTS).warnings[0])


def test_a_preference_is_a_share_of_a_win(read):
    text = "generator_1,generator_2,preference\nx,y,1\nx,y,0\nx,y,1.25\nx,y,2.0\n"
    rows = read(text, table=MATCHES).frame["winner", "weight"].rows()
    assert rows == [("a", None), ("tie", None), ("a", 0.75), ("b", 0.25), ("b", None)]
    with pytest.raises(InputError, match='winner is "0"'):
        read("model_a,model_b,preference\nx,y,0\nx,y,1\n", table=MATCHES)


def test_a_preflib_data_set_counts_each_voter_once(read, ranked):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("set/info.txt", "Name: Fruit\n")
        archive.writestr("set/e.soi", "# RELATES TO: \n4: 1\n")
        archive.writestr("set/e.toc", "# RELATES TO: e.soi\n4: 1,{2,3}\n")
        archive.writestr("set/f.toc", "# RELATES TO: f.dat\n2: 2,1\n")
        archive.writestr("set/g.json", "[]")
    assert ranked(content.getvalue(), "zip") == ["e - x4: 1", "f - x2: 2 > 1"]
    assert "Passed over 3 other files" in read(content.getvalue(), "zip").describe()[1]


def test_an_answer_that_names_its_row_is_no_label(read):
    lots = random.Random(0)
    rows = (
        f"p{n // 3}-{n % 3},s{n % 3},p{n // 3}," + ",".join(lots.choices(["pass", "fail"], k=3))
        for n in range(30)
    )
    file = "\n".join(["answer,system,prompt,judge-a,judge-b,judge-c", *rows])
    assert offer(read, file) == "--layout readers case_id=answer"


@pytest.mark.parametrize("layout", ["grid", "counts", "readers"])
def test_a_header_is_never_a_pattern(read, layout):
    rows = read("case_id,^x$,b\n1,1,2\n2,2,1\n", layout=layout).frame
    assert {*rows["reader_id" if layout == "readers" else "label"]} == {"^x$", "b"}


def test_places_from_zero_may_tie(ranked):
    rows = "a,1,x,0", "a,1,y,0", "a,1,z,1", "a,2,x,0", "a,2,z,1", "a,3,y,0", "a,3,x,1"
    file = "\n".join(["case_id,reader_id,label,rank", *rows])
    assert ranked(file) == ["a 1: x = y > z", "a 2: x > z", "a 3: y > x"]
