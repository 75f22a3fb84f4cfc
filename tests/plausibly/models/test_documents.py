"""Documents, from files to views."""

import random

import pytest

WORDS = {
    "flu": "fever aches chills",
    "cold": "sniffles sneezing throat",
    "allergy": "pollen itchy eyes",
}
LABELS = "select * exclude run_id from document_labels order by all"


def notes(n=60, **columns):
    """CSV of notes on each illness in turn. A column's function gets the number and the illness."""
    choose = random.Random(0).choices
    lines = [",".join(["document_id", "text", *columns])]
    for at in range(n):
        illness = list(WORDS)[at % 3]
        text = " ".join(choose(WORDS[illness].split(), k=4) + choose(["the", "a", "today"], k=2))
        lines.append(
            ",".join([f"{at:02}-{illness}", text, *(f(at, illness) for f in columns.values())])
        )
    return "\n".join(lines)


def first(n):
    return lambda at, illness: illness if at < n else ""


def wrong(project):
    return project.sql("from document_labels where not ends_with(document_id, '-' || label)")


def test_known_labels_are_kept_and_the_rest_labelled(project):
    project.load("documents", notes(known_label=first(30)))
    out = project.run().out
    assert "60 documents labelled" in out
    assert "about 100% of them rightly" in out
    assert not wrong(project)
    sources = "select source, count(*), min(probability) = 1, count(runner_up) from document_labels"
    assert project.sql(f"{sources} group by 1 order by 1") == [
        ("known", 30, True, 0),
        ("model", 30, False, 30),
    ]
    assert project.last_run("documents_labelled, estimated_accuracy") == (60, pytest.approx(1))
    assert project.sql("select * exclude run_id from label_quality order by 1") == [
        (label, 10, 20, 1, 1) for label in sorted(WORDS)
    ]
    top = project.sql(
        "select label, list(word order by word) from label_words where rank <= 3 group by 1"
    )
    assert dict(top) == {label: sorted(words.split()) for label, words in WORDS.items()}
    sums = project.sql(
        "select sum(probability) from document_label_probabilities group by document_id"
    )
    assert sums == [(pytest.approx(1, abs=0.002),)] * 60


def test_too_few_known_labels_or_classes_are_reported(project):
    project.load("documents", notes(known_label=first(3)))
    assert "already name 3" in project.refused("run", "--direct", "--classes", 2)
    assert "cautious, but unchecked" in project.run().err
    assert project.last_run("estimated_accuracy") == (None,)
    assert project.sql("select distinct recall, n_known from label_quality") == [(None, 1)]
    assert not wrong(project)


def test_wrong_known_labels_are_listed_and_queued(project):
    mistaken = {0: "cold", 1: "allergy", 2: "gout"}
    project.load("documents", notes(known_label=lambda at, illness: mistaken.get(at, illness)))
    out = project.run().out
    assert "2 of those with a label that is likely wrong: see label_issues" in out
    assert "from label_issues order by p_wrong desc" in out
    issues = project.sql("select * exclude run_id from label_issues order by p_wrong desc")
    assert len(issues) == 60
    assert sorted(issue[:3] for issue in issues[:2]) == [
        ("00-flu", "cold", "flu"),
        ("01-cold", "allergy", "cold"),
    ]
    assert issues[1][3] > 0.5 > 0.1 > issues[2][3]
    assert issues[-1] == ("02-allergy", "gout", None, None)  # a class's only label is unchecked
    queue = project.sql("select id, 1 - certainty from review_queue order by priority")
    assert queue == [(issue[0], pytest.approx(issue[3])) for issue in issues[:2]]


def label_linked_notes(project):
    """Two readers of three name each of nine cases rightly. One further note is empty."""
    illnesses = list(WORDS) * 4
    votes = [
        f"c{at},{reader},{illnesses[at + reader // 2]},1" for at in range(9) for reader in range(3)
    ]
    project.load("rankings", "\n".join(["case_id,reader_id,label,rank", *votes]))
    project.load(
        "documents", notes(case_id=lambda at, _: f"c{at}" if at < 9 else "") + "\nz-flu,,c0"
    )
    project.run()


@pytest.fixture
def linked(made_once):
    return made_once(label_linked_notes)


def test_readers_teach_with_no_known_label(linked):
    assert not wrong(linked)
    sources = linked.sql("select source, count(*) from document_labels group by 1 order by 1")
    assert sources == [("model", 51), ("readers", 10)]
    prior = linked.sql("select label, plausibility from all_plausibilities where case_id = 'c0'")
    empty = linked.sql(
        "select label, probability from document_label_probabilities where document_id = 'z-flu'"
    )
    assert dict(empty) == pytest.approx(dict(prior), abs=1e-5)


def test_a_case_id_that_pandas_wrote_as_a_float(project):
    project.load("rankings", "case_id,reader_id,label,rank\n12,1,flu,1\n12,2,cold,1")
    project.load("documents", "document_id,case_id\na,12.0\nb,")
    project.run()
    assert project.sql("select source from document_labels order by 1") == [
        ("model",),
        ("readers",),
    ]


def test_readers_who_were_overruled_add_no_class(project):
    project.load("rankings", "case_id,reader_id,label,rank\nc,1,gout,1")
    project.load("documents", notes(known_label=first(3), case_id=lambda at, _: "c" * (at == 0)))
    project.run()
    assert project.sql("select list(label order by label) from label_quality") == [(sorted(WORDS),)]


def test_a_known_label_wins_over_readers_and_the_catalogue(linked):
    linked.load("documents", "document_id,known_label\n00-flu,Gout\n01-cold,COLD\n")
    linked.run()
    known = linked.sql(
        "select label from document_labels where source = 'known' order by document_id"
    )
    assert known == [("Gout",), ("cold",)]


def test_only_a_change_that_reaches_the_documents_relabels_them(linked):
    def labelled(*options):
        linked.run(*options)
        return linked.last_run("documents_labelled")[0]

    assert linked.last_run("documents_labelled") == (61,)
    before = linked.sql(LABELS)
    linked.load("rankings", "case_id,reader_id,label,rank\nunlinked,1,flu,1")
    linked.sql("create or replace table documents as from documents order by md5(document_id)")
    assert labelled() == 0
    assert labelled("--only", "documents", "--full") == 61
    assert linked.sql(LABELS) == before

    linked.load("rankings", "case_id,reader_id,label,rank\nc1,9,flu,1")
    assert labelled("--only", "rankings") == 0
    assert linked.sql(LABELS) == before
    assert "61 documents waiting" in linked.ok("status").out
    assert labelled() == 61
    linked.load("documents", "document_id,text\nz-flu,fever")
    assert labelled() == 61
    assert labelled("--sweeps", 10) == 61


def test_the_half_that_is_skipped_is_carried_forward(linked):
    linked.sql("""
        insert into rankings (case_id, label, rank) values ('c0', 'flu', 'nan');
        insert into word_counts values ('bad', 'x', -1)
    """)
    linked.run()
    numbers, rejects = linked.numbers(), linked.sql("select kind from rejects order by 1")
    assert rejects == [("document",), ("ranking",)]
    linked.run("--only", "rankings")
    linked.sql("drop table rankings")
    linked.run("--only", "documents")
    assert linked.last_run("cases_fitted, cases_reused, documents_labelled") == (0, 9, 0)
    assert (linked.numbers(), linked.sql("select kind from rejects order by 1")) == (
        numbers,
        rejects,
    )


def test_discovered_classes_keep_their_names(project):
    project.load("documents", notes())
    names = "select distinct document_id[4:], label from document_labels order by 1"
    project.run("--classes", 3)
    before = project.sql(names)
    assert sorted(label for _, label in before) == ["class_1", "class_2", "class_3"]
    for seed in 1, 2, 3:
        project.run("--classes", 3, "--seed", seed)
        assert project.sql(names) == before

    project.load("documents", "document_id,known_label\n00-flu,flu\n03-flu,flu")
    project.run("--classes", 3)
    assert project.sql(names) == [*before[:2], ("flu", "flu")]


def test_nothing_to_learn_from(study):
    study.load("documents", notes())
    assert "--classes" in study.refused("run", "--direct", "--only", "documents")
    assert "nothing to learn from in 60 documents" in study.run().err
    assert study.last_run("cases_fitted, documents_labelled") == (4, 0)


def test_a_teams_view_over_a_table_with_a_name_that_we_use(project):
    project.load("documents", notes(known_label=first(3)))
    project.sql("alter table documents rename to published_documents")
    project.sql("create view own as from published_documents")
    project.run("--documents", "own")
    assert len(project.sql(LABELS)) == 60


def only_flu(at, illness):
    return illness * (illness == "flu")


@pytest.mark.parametrize("options", [[], ["--classes", 1], ["--textbook"]])
def test_one_known_class_labels_nothing(project, options):
    project.load("documents", notes(known_label=only_flu))
    message = project.refused("run", "--direct", *options)
    assert "A second class is needed to label 60 documents" in message
    assert "--classes K" in message
    assert "60 documents with only one class" in project.ok("status").out


def test_one_class_from_linked_cases_leaves_the_cases_to_be_fitted(study):
    study.load("documents", notes(case_id=lambda at, _: "c" * (at == 0)))
    outcome = study.run()
    assert 'name only "flu"' in outcome.err
    assert study.last_run("cases_fitted, documents_labelled, estimated_accuracy") == (4, 0, None)
    assert study.sql(LABELS) == []
    study.ok("report", "--output", "page.html")
    assert "without a second class or --classes" in (study.folder / "page.html").read_text("utf-8")


def test_hidden_labels_of_one_class_show_no_accuracy(project):
    project.load("documents", notes(known_label=only_flu))
    outcome = project.run("--classes", 3)
    assert "rightly" not in outcome.out
    assert "at least two classes" in outcome.err
    assert project.sql("select distinct precision, recall from label_quality") == [(None, None)]
    found = project.sql("select distinct document_id[4:], label from document_labels")
    assert len(found) == len({label for _, label in found}) == 3


@pytest.fixture
def published_as_one_class(project):
    """Thirty notes of sixty are known as flu, and the rest have been given that label."""
    project.load("documents", notes(known_label=first(30)))
    project.run()
    project.sql("""
        update documents set known_label = 'flu' where known_label is not null;
        update _plausibly.documents set label = 'flu', probability = 1;
        update _plausibly.documents set hidden_guess = 'flu' where source = 'known';
        delete from _plausibly.classes where label != 'flu'
    """)
    return project


def test_labels_that_had_one_class_are_withdrawn(published_as_one_class):
    project = published_as_one_class
    assert "rightly" not in project.ok("status").out
    assert project.sql("select precision, recall from label_quality") == [(None, None)]
    project.ok("report")
    assert "accuracy at about" not in (project.folder / "report.html").read_text("utf-8")
    assert "A second class is needed" in project.run("--relearn", "never").err
    assert project.sql(LABELS) == project.sql("from document_label_probabilities") == []
    assert project.last_run("estimated_accuracy") == (None,)
    assert project.sql("select count(known_label) from documents") == [(30,)]


def test_a_stored_classifier_of_one_class_is_never_kept(published_as_one_class):
    project = published_as_one_class
    project.load("documents", notes(known_label=first(33)))
    project.run("--relearn", "never")
    assert not wrong(project)


def test_vanishing_documents(linked):
    linked.sql("delete from documents")
    assert "61 of 61 published documents would vanish" in linked.refused("run", "--direct")
    linked.run("--max-loss", 1)
    assert linked.sql(LABELS) == linked.sql("from label_quality") == []


SCRIPTS = [
    ("Cafe\u0301, CAFÉ; cafe x_2", ["2", "cafe", "café", "x"]),
    ("हिन्दी भाषा", ["भाषा", "हिन्दी"]),
    ("我爱abc猫。Привет", ["abc", "привет", "我", "爱", "猫"]),
    ("กินข้าว ok", ["ok", "กิน", "ข้า", "นข้", "าว"]),
    ("猫がカードを", ["がカ", "カー", "ドを", "ード", "猫"]),
]


def test_words_in_any_script(project):
    rows = [f'{n},"{text}",{n}' for n, (text, _) in enumerate(SCRIPTS)]
    project.load("documents", "\n".join(["document_id,text,known_label", *rows]))
    project.run()
    found = project.sql("select list(word order by word) from label_words group by label")
    assert sorted(found) == sorted((words,) for _, words in SCRIPTS)


def test_word_counts_stand_in_for_text_and_give_the_textbook_answer(project):
    project.load("documents", "document_id,text,known_label\n1,x x y,a\n2,ignored,b")
    project.load("word-counts", "document_id,word,count\n2,y,3\n3,x,2\n3,y,0")
    project.run("--textbook")
    # P(x x | a) = 3/5 * 4/6 and P(x x | b) = 1/5 * 2/6, with equal class priors.
    assert project.sql(LABELS)[2] == ("3", "a", pytest.approx(6 / 7, abs=1e-5), "b", "model")


def test_unusable_documents_are_left_out_whole(project):
    project.load("documents", notes(known_label=first(3)))
    project.sql("""
        insert into word_counts values ('negative', 'fever', 1), ('negative', 'x', -1);
        insert into documents (document_id, text, case_id)
        values ('59-allergy', 'other', null), (null, 'fever', null), ('lost', 'fever', 'nowhere')
    """)
    assert "3 of 63 documents" in project.refused("run", "--direct", "--strict")
    assert "Ignored the case_id of 1 document" in project.run().err
    assert project.sql(
        "select id, reason[:27] from rejects where kind = 'document' order by 1"
    ) == [
        ("59-allergy", "its rows have different tex"),
        ("negative", "the count of a word is not "),
        (None, "document_id is blank"),
    ]
    assert len(project.sql(LABELS)) == 60


class TestLoading:
    TEXTS, KNOWN = (
        "document_id,text\n007,fever\n8,itch\n",
        "document_id,label\n007,flu\n9,cold\n8,\n",
    )
    BOTH = (("007", "fever", "flu", None), ("8", "itch", None, None), ("9", None, "cold", None))

    @pytest.mark.parametrize("loads", [["t", "k"], ["k", "t"], ["t k"], ["k t", "t"]])
    def test_texts_and_labels_in_either_order(self, project, loads):
        project.write("t", self.TEXTS), project.write("k", self.KNOWN)
        for files in loads:
            project.ok("load", "documents", *files.split())
        assert project.sql("from documents order by 1") == list(self.BOTH)

    def test_a_blank_text_clears_but_a_blank_label_keeps(self, project):
        project.load("documents", "document_id,text,known_label\n1,fever,flu")
        assert "replaced 1" in project.load("documents", "document_id,text,known_label\n1,,").out
        assert project.sql("from documents") == [("1", None, "flu", None)]

    def test_a_very_long_text(self, project):
        project.load("documents", "document_id,text\n1," + "word " * 100_000)
        assert project.sql("select length(text) from documents") == [(499_999,)]

    @pytest.mark.parametrize(
        ("kind", "content", "message"),
        [
            ("labels", KNOWN, "plausibly load documents"),
            ("documents", "document_id,text\n,fever", "line 2: document_id is blank"),
            ("documents", "document_id,text\n1,a\n1,b", 'line 3: document "1" has another text'),
            ("documents", "document_id,text\n1,half a\ntext", 'line 3: the row ends at "text"'),
            ("word-counts", "document_id,word,count\n1,a,-1", 'line 2: count is "-1"'),
        ],
    )
    def test_refusals(self, project, kind, content, message):
        assert message in project.refused("load", kind, project.write("x.csv", content))
