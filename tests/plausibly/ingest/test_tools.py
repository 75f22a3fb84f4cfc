"""Labelling tools' exports load as they come."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from plausibly.errors import InputError
from plausibly.ingest.tables import DOCUMENTS, GOLD
from tests.plausibly.ingest.formats import FORMATS
from tests.plausibly.ingest.tools import (
    AGGREGATED,
    CROWDFLOWER,
    EXPORTS,
    PRODIGY,
    STUDIO,
    TOLOKA,
    ZOONIVERSE,
    annotation,
    lines,
    manifest,
    task,
)

# Invented answers, as label-studio-sdk 2.1.6's converter and argilla 2.8.0 wrote them.
WRITTEN = Path(__file__).parent / "exports"


def written(name):
    return (WRITTEN / name).read_bytes(), name.rpartition(".")[2]


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("is_named", [False, True])
def test_an_export_is_read_as_it_comes(ranked, name, is_named):
    content, suffix, expected = EXPORTS[name]
    format = name.split()[0] if is_named else None
    assert "; ".join(ranked(content, suffix, format=format)) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("label-studio-rated.csv", "1 1: glad; 2 2: sad"),
        ("label-studio-rated.json", "1 1: glad; 2 2: sad"),
        ("label-studio-category.json", "1 1: glad; 2 2: sad"),
        ("label-studio-nested.csv", "1 1: bird/owl; 1 2: bat = bird/wren"),
        ("label-studio-nested.json", "1 1: bird/owl; 1 2: bat = bird/wren"),
        (
            "label-studio-unanimous.json",
            "1/mood 1: glad; 1/mood 2: glad; 1/urgency 1: high; 1/urgency 2: low",
        ),
        ("argilla-drafts-flat.json", "p 00000000-0000-0000-0000-000000000001: glad"),
    ],
)
def test_what_a_tools_own_code_wrote_is_read(ranked, read, name, expected):
    assert "; ".join(ranked(*written(name))) == expected
    assert not read(*written(name)).warnings


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("label-studio-category.csv", 'which of "category", "mood" holds the answers'),
        ("label-studio-items.json", 'a choice for each of "images". Export the project as JSON'),
        ("argilla-ranking.json", "dropped their ranks. The button Push to Hub"),
    ],
)
def test_an_export_that_has_lost_its_meaning_is_refused(read, name, message):
    with pytest.raises(InputError, match=message):
        read(*written(name))


@pytest.mark.parametrize(
    ("export", "message"),
    [
        (written("label-studio-unanimous.csv"), '"urgency" as answers, and "mood" as the tasks'),
        (written("argilla-drafts.json"), "to_list(flatten=True)"),
        ((AGGREGATED, "csv"), "Download the full report"),
    ],
)
def test_an_export_that_may_have_lost_something_says_so(read, export, message):
    (warning,) = read(*export).warnings
    assert message in str(warning)


def test_a_question_is_read_by_its_name(ranked, read):
    assert ranked(*written("label-studio-category.csv"), where="question=mood") == [
        "1 1: glad",
        "2 2: sad",
    ]
    assert ranked(ZOONIVERSE, where="question=T1") == ["501 r: blurry"]
    assert ranked(CROWDFLOWER, where="question=browser")[0] == "1 r: lynx"
    assert read(*written("argilla-ranking.json"), DOCUMENTS).frame["text"][0] == "What a day"
    with pytest.raises(InputError, match=r'no question "T9"\. Name one of "11/T0", "11/T1"'):
        read(ZOONIVERSE, where="question=T9")


@pytest.mark.parametrize(
    ("content", "suffix", "gold", "n_warnings"),
    [
        (ZOONIVERSE, "csv", [("501", "OWL")], 0),
        (TOLOKA, "tsv", [("a.png", "owl"), ("c.png", "fox")], 0),
        (CROWDFLOWER, "csv", [("1", "owl")], 1),  # another has two true labels
    ],
    ids=["zooniverse", "toloka", "crowdflower"],
)
def test_a_crowds_gold_is_what_its_platform_marks(read, content, suffix, gold, n_warnings):
    rows = read(content, suffix, GOLD)
    assert (sorted(rows.frame.rows()), rows.duplicates, len(rows.warnings)) == (gold, 0, n_warnings)


def test_a_crowds_export_may_have_been_saved_again(ranked, read):
    table = [["INPUT:IMAGE", "OUTPUT:N", "GOLDEN:N", "ASSIGNMENT:WORKER_ID", "ASSIGNMENT:STATUS"]]
    table += [["a.png", 1, 1.0, "r", "APPROVED"], ["a.png", 2, 1.0, "s", "REJECTED"]]
    content = FORMATS["csv"]([*table, ["Total", 3, "", "", ""]])
    assert ranked(content) == ["a.png r: 1"]
    assert read(content, table=GOLD).frame.rows() == [("a.png", "1")]


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_a_database_may_have_changed_the_case_of_the_headers(ranked, case):
    header, _, rows = EXPORTS["mturk"][0].partition("\n")
    assert ranked(f"{case(header)}\n{rows}Total,,,,3\n") == ["h r: owl", "h t: fox"]


def test_a_unit_that_was_edited_makes_no_question(ranked):
    text = "_unit_id,_worker_id,seen,seen_gold,caption\n1,r,a,,Dusk\n1,s,b,,At dusk\n2,r,b,,Noon\n"
    assert ranked(text) == ["1 r: a", "1 s: b", "2 r: b"]


def test_what_a_jobs_script_measured_is_no_question(read):
    table = [["_unit_id", "_worker_id", "seen", "seconds", "why"]]
    table += [
        [n // 3, n % 3, "ab"[n % 2], n % 40 / 10, f"Its {n}th eye was shut"] for n in range(99)
    ]
    rows = read(FORMATS["csv"](table))
    assert {*rows.frame["label"]} == {"a", "b"}
    assert any(note.startswith('Left out "seconds", "why"') for note in rows.notes)


def test_a_task_with_no_id_is_known_by_its_inputs_but_not_named_by_its_text(read):
    header = ["INPUT:text", "INPUT:word", "OUTPUT:kind", "ASSIGNMENT:worker_id"]
    table = [
        header,
        *([text, "it", "a", user] for text in ("It hoots", "It barks") for user in "rs"),
    ]
    cases = read(FORMATS["tsv"](table), "tsv").frame["case_id"].to_list()
    documents = read(FORMATS["tsv"](table), "tsv", DOCUMENTS)
    assert documents.duplicates == 0
    assert dict(documents.frame["case_id", "text"].rows()) == {
        cases[0]: "It hoots",
        cases[2]: "It barks",
    }
    assert cases[0] == cases[1]
    assert "hoots" not in cases[0]


STUDIO_RUBRIC = (
    "1 1: cards=1 fees=1 risk=0 stars=4; 1 2: cards=0 fees=1 risk=-0.5 stars=5; 1 3: cards=0 fees=0"
)
USER = "p 00000000-0000-0000-0000-00000000000"


@pytest.mark.parametrize(
    ("export", "options", "expected"),
    [
        (written("label-studio-rubric.csv"), {}, STUDIO_RUBRIC),
        (written("label-studio-rubric.json"), {}, STUDIO_RUBRIC),
        (
            written("label-studio-rubric.json"),
            {"where": "question=risk"},
            "1 1: risk=0; 1 2: risk=-0.5",
        ),
        (
            written("label-studio-rubric.json"),
            {"where": "question=mood", "scale": "sad,glad"},
            "1 1: mood=1; 1 2: mood=0",
        ),
        (written("argilla-rubric.json"), {}, f"{USER}1: fees=1 stars=4; {USER}2: fees=0 stars=2"),
        (EXPORTS["prodigy choice"][:2], {}, "-5 a: calm=1 glad=1"),
        (EXPORTS["prodigy binary"][:2], {}, "-5 a: glad=1; -5 b: glad=0"),
        (EXPORTS["doccano"][:2], {}, "1 file: a=1 b=1; 2 file: a=0 b=0"),
        (EXPORTS["doccano"][:2], {"missing": ""}, "1 file: a=1 b=1"),
        (EXPORTS["mturk"][:2], {"layout": "tags"}, "h r: fox=0 owl=1; h t: fox=1 owl=0"),
        ((ZOONIVERSE, "csv"), {}, "501 not-logged-in-9f: FOX=1 OWL=1; 501 r: FOX=0 OWL=1"),
        (
            (CROWDFLOWER, "csv"),
            {},
            "1 r: fox=0 owl=1; 1 s: fox=1 owl=1; 2 r: fox=1 owl=0; 3 s: fox=1 owl=0",
        ),
    ],
    ids=range(12),
)
def test_an_export_gives_its_ratings_and_its_ticks(rated, export, options, expected):
    assert rated(*export, **options) == expected


def test_a_choice_is_multiple_if_any_file_of_the_load_shows_it(rated):
    answers = [{"choices": ["a", "b"]}, {"choices": ["a"]}, {"rating": 3}]
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for n, value in enumerate(answers):
            name = "stars" if "rating" in value else "topics"
            archive.writestr(f"{n}.json", json.dumps([task(n, annotation(1, value, name))]))
    assert rated(content.getvalue(), "zip") == "0 1: a=1 b=1; 1 1: a=1 b=0; 2 1: a=0 b=0 stars=3"
    with pytest.raises(InputError, match='asks "kind", with no rating'):
        rated(json.dumps([task(1, annotation(1, answers[1], "kind"))]), "json")


def test_one_export_gives_rankings_gold_and_documents(project):
    project.write("export.json", json.dumps(STUDIO))
    assert "Left out 2 answers" in project.ok("load", "rankings", "export.json").out
    for kind in "gold", "documents":
        project.ok("load", kind, "export.json")
    assert project.sql("from gold") == [("1", "glad")]
    assert project.sql("from documents order by 1") == [
        ("1", "Text 1", "glad", "1"),
        ("2", "Text 2", None, "2"),
        ("3", "Text 3", None, "3"),
    ]


def test_options_reach_into_an_export(ranked, read):
    tasks = [
        task(
            n,
            annotation(1, {"selected": "left"}),
            annotation(2, {"choices": ["c"]}, "topic"),
            ref=f"r{n}",
            a="x",
            b="y",
        )
        for n in (1, 2)
    ]
    column = {"case_id": "data.ref", "model_a": "data.a", "model_b": "data.b"}
    options = {"format": "label-studio", "where": ["data.ref=r2", "question=mood"]}
    assert ranked(json.dumps(tasks), "json", layout="pairs", column=column, **options) == [
        "r2 1: x > y"
    ]
    with pytest.raises(InputError, match="--where reader_id"):
        read(json.dumps(tasks), "json", GOLD)
    assert (
        read(json.dumps(tasks), "json", GOLD, where="reader_id=2").frame["label"].to_list()
        == ["c"] * 2
    )
    with pytest.raises(InputError, match=r'no column or path "data\.nothing"'):
        read(json.dumps(tasks), "json", column={"case_id": "data.nothing"})


def test_prodigys_rejects_are_noes_under_the_options_that_name_its_ids(ranked):
    content, suffix, expected = EXPORTS["prodigy binary"]
    column = {"case_id": "_input_hash", "reader_id": "_annotator_id"}
    assert "; ".join(ranked(content, suffix, column=column)) == expected


def test_a_prodigy_review_has_the_votes_and_the_gold(ranked, read):
    versions = [
        PRODIGY | {"accept": [label], "sessions": sessions}
        for label, sessions in (("a", [*"rs"]), ("b", ["t"]))
    ]
    content = lines(PRODIGY | {"accept": ["b"], "versions": versions, "_annotator_id": "lead"})
    assert ranked(content, "jsonl") == ["-5 r: a", "-5 s: a", "-5 t: b"]
    assert read(content, "jsonl", GOLD).frame.rows() == [("-5", "b")]


def test_doccanos_zip_has_a_file_for_each_reader(ranked, read):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for user, label in ("first", "a"), ("second", "b"), ("__MACOSX/._first", "c"):
            archive.writestr(f"{user}.jsonl", lines({"id": 1, "text": "Hi", "label": [label]}))
        archive.writestr("idle.jsonl", "\n")
    assert ranked(content.getvalue(), "zip") == ["1 first: a", "1 second: b"]
    assert read(content.getvalue(), "zip", DOCUMENTS).frame.rows() == [("1", "Hi", None, "1", None)]


def test_argillas_settings_say_which_lists_are_rankings(project):
    (project.folder / "set" / ".argilla").mkdir(parents=True)
    questions = [{"name": "tags", "settings": {"type": "multi_label_selection"}}]
    project.write("set/.argilla/settings.json", json.dumps({"questions": questions}))
    record = {
        "id": "p",
        "fields": {},
        "responses": {"tags": [{"value": ["a", "b"], "user_id": "u"}]},
    }
    project.write("set/records.json", json.dumps([record]))
    project.ok("load", "rankings", "set")
    assert project.sql("select distinct rank from rankings") == [(1,)]


def test_a_sagemaker_job_counts_each_worker_once(project):
    answers = [
        {"workerId": w, "answerContent": {"crowd-classifier": {"label": w * 2}}} for w in "ab"
    ]
    for path, content in {
        "manifests/output/output.manifest": lines({"source": "No"}, manifest("aa", source="Hi")),
        "manifests/intermediate/1/output.manifest": lines(manifest("aa", source="Hi")),
        "annotations/worker-response/iteration-1/1/2024.json": json.dumps({"answers": answers}),
    }.items():
        (project.folder / "job" / path).parent.mkdir(parents=True)
        project.write(f"job/{path}", content)
    for kind in "rankings", "gold":
        project.ok("load", kind, "job")
    stored = project.sql("select case_id, reader_id, label from rankings order by 2")
    assert stored == [("moods/1", "a", "aa"), ("moods/1", "b", "bb")]
    assert project.sql("from gold") == [("moods/1", "aa")]


def test_a_mirrored_job_turns_from_its_manifest_to_its_workers(project):
    answers = [{"workerId": "a", "answerContent": {"crowd-classifier": {"label": "bb"}}}]
    project.write("plausibly.toml", '[[source]]\nkind = "rankings"\npath = "job"\n')
    for path, content, label in [
        ("manifests/output/output.manifest", lines(manifest("aa", source="Hi")), "aa"),
        (
            "annotations/worker-response/iteration-1/0/1.json",
            json.dumps({"answers": answers}),
            "bb",
        ),
    ]:
        (project.folder / "job" / path).parent.mkdir(parents=True)
        project.write(f"job/{path}", content)
        project.run()
        assert project.sql("select label from rankings") == [(label,)]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (json.dumps([task(1, annotation(1, {"x": 1, "labels": ["a"]}))]), {}, "Spans, boxes"),
        (json.dumps([task(1, 7)]), {"format": "label-studio"}, "record 1 is not as Label Studio"),
        ('[{"label": "a"}]', {"format": "sagemaker"}, "no classification"),
        ('[{"label": "a"}]', {"format": "argilla", "layout": "grid"}, "Leave out --layout"),
    ],
)
def test_faults(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, "json", **options)
