"""Folders, globs, and the sources that a run mirrors."""

import json

import pytest

VOTES = "select case_id, count(*) from rankings group by 1 order by 1"


@pytest.fixture
def mirrored(project):
    (project.folder / "votes" / "may").mkdir(parents=True)
    project.write("votes/a.csv", "case_id,label\n1,x\n1,x\n2,y\n3,y\n4,y\n")
    project.write("votes/may/b.jsonl", '{"case_id": 5, "label": "x"}')
    project.write("votes/README.txt", "Our votes.")
    project.write("votes/.hidden.csv", "junk")
    project.write("votes/part-00001.json", "")
    project.write("plausibly.toml", '[[source]]\nkind = "rankings"\npath = "votes"\n')
    return project


@pytest.mark.parametrize(("path", "n_rows"), [("votes", 6), ("votes/**/*.jsonl", 1), ("v*/*", 6)])
def test_load_takes_a_folder_or_a_glob(mirrored, path, n_rows):
    out = mirrored.ok("load", "rankings", path).out
    assert f"Loaded {n_rows} row" in out
    assert ('"README.txt"' in out) == ('"part-00001.json"' in out) == (n_rows == 6)


def test_a_run_follows_insertions_and_deletions(mirrored):
    assert "2 new or changed, 0 unchanged" in mirrored.run().err
    mirrored.load("rankings", "case_id,label\nloaded,x\n")
    mirrored.write("votes/a.csv", "case_id,label\n1,x\n2,y\n3,y\n4,y\n6,y\n")
    assert "1 new or changed, 1 unchanged" in mirrored.run().err
    assert mirrored.last_run("cases_fitted") == (3,)
    (mirrored.folder / "votes/may/b.jsonl").unlink()
    mirrored.run()
    assert mirrored.sql(VOTES) == [(case, 1) for case in [*"12346", "loaded"]]
    assert mirrored.last_run("cases_fitted, cases_removed") == (0, 1)


def test_rows_that_were_removed_by_hand_come_back(mirrored):
    mirrored.run()
    before = mirrored.sql(VOTES)
    mirrored.sql("drop table rankings")
    assert "0 new or changed" in mirrored.run().err
    assert mirrored.sql(VOTES) == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("case_id,label\n1,x\n", "lost 4 of 6 rankings"),
        ("case_id,dx\n1,x\n", 'column = ["label=dx"]'),
        ("", "a.csv is now empty"),
        (None, "no file"),
    ],
)
def test_a_source_that_breaks_changes_nothing(mirrored, content, message):
    mirrored.run()
    before = mirrored.sql(VOTES), mirrored.numbers()
    if content is not None:
        mirrored.write("votes/a.csv", content)
    else:
        (mirrored.folder / "votes").rename("gone")
    assert message in mirrored.refused("run", "--direct")
    assert (mirrored.sql(VOTES), mirrored.numbers()) == before
    found = json.loads(mirrored.ok("status", "--format", "json").out)
    assert (found["ok"], found["published"]["run_id"]) == (False, 1)
    assert message in found["runs"][0]["error"]
    if "dx" in message:
        assert "a.csv has no column label" in mirrored.ok("status").out
    mirrored.run("--skip-sources")


def test_documents_are_merged_from_several_sources(project):
    texts = "document_id,text\n" + "".join(f"{n},word {n}\n" for n in range(9))
    project.write("texts.csv", texts)
    project.write("known.csv", "document_id,label\n0,a\n1,b\n")
    project.write("votes.csv", "label\na\n")
    sources = ("documents", "texts"), ("documents", "known"), ("rankings", "votes")
    project.write(
        "plausibly.toml",
        "".join(f'[[source]]\nkind = "{k}"\npath = "{p}.csv"\n' for k, p in sources),
    )
    project.run("--only", "rankings")
    project.load("documents", "document_id,label\n2,by hand\n8,by hand\n")
    project.write("texts.csv", texts.removesuffix("8,word 8\n"))
    project.write("known.csv", "document_id,label\n0,a\n")
    project.run("--only", "rankings")
    stored = project.sql("select known_label, text from documents order by document_id")
    assert stored == [({0: "a", 2: "by hand"}.get(n), f"word {n}") for n in range(8)]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('[source]\nkind = "rankings"', "double brackets"),
        ('[[source]]\npath = "a"', "kind should be one of"),
        ('[[source]]\nkind = "gold"', "either a path or a url"),
        ('[[source]]\nkind = "gold"\nurl = "postgresql://u:hush@h/d"', "a table or a query"),
        ('[[source]]\nkind = "gold"\nurl = "mysql://u:hush@h/d"', "postgresql://"),
        ('[[source]]\nkind = "gold"\npath = "${NOT_SET}"', "no variable NOT_SET"),
        ('[[source]]\nkind = "gold"\npath = "a"\nlearn = true', "above the first [[source]]"),
        (
            '[[source]]\nkind = "gold"\npath = "a"\nskip-rows = "x"',
            "skip-rows should be a valid integer",
        ),
    ],
)
def test_an_entry_is_checked(project, entry, message):
    project.write("plausibly.toml", entry)
    said = project.refused("run", "--direct")
    assert (message in said, "hush" in said, project.db.exists()) == (True, False, False)


def test_an_entry_takes_the_options_of_load(project):
    project.write("v.csv", "fold,photo,a,b\n1,p,2,-1\n2,q,1,1\n")
    options = 'layout = "counts"\ncolumn.case_id = "photo"\nwhere = { fold = 1 }\nmissing = -1'
    project.write("plausibly.toml", f'[[source]]\nkind = "rankings"\npath = "*.csv"\n{options}')
    project.run()
    assert project.sql("select case_id, label, weight from rankings") == [("p", "a", 2)]
    found = json.loads(project.ok("status", "--format", "json").out)
    assert (found["ok"], found["running"], found["unconverged"]) == (True, False, 0)
    assert found["input"]["rankings"] == {"used": 1, "rejected": 0, "waiting": 0, "removed": 0}
