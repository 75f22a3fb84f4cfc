"""A load that could mean the same rows again or further ones asks, and loses nothing."""

import random
import shlex

import pytest

HEADER = "label_a,label_b,winner\n"


def battles(n, seed, labels="uvwxyz"):
    draw = random.Random(seed)
    return ["{},{},{}\n".format(*draw.sample(labels, 2), draw.choice("ab")) for _ in range(n)]


def with_ids(rows):
    return f"match_id,{HEADER}" + "".join(f"{n},{row}" for n, row in enumerate(rows, 1))


def count(project, table="matches"):
    return project.sql(f"select count(*) from {table}")[0][0]


def asked(project, kind, *arguments):
    """Return the commands that a load offers, by their last flag. It must change nothing."""
    stored = f"from {kind} order by all"
    before = project.sql(stored)
    lines = project.refused("load", kind, *arguments).splitlines()
    assert project.sql(stored) == before
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("  plausibly ")]
    return {command[-1]: command for command in commands}


def in_folders(project, **contents):
    for folder, content in contents.items():
        (project.folder / folder).mkdir()
        project.write(f"{folder}/votes.csv", content)


@pytest.mark.parametrize(("flag", "n"), [("--append", 145), ("--update", 45), ("--replace", 40)])
def test_a_new_day_under_yesterdays_name(project, flag, n):
    project.ok("load", "matches", project.write("other.csv", HEADER + "".join(battles(5, 0))))
    project.load("matches", HEADER + "".join(battles(100, 1)))
    project.write("matches.csv", HEADER + "".join(battles(40, 2)))
    project.ok(*asked(project, "matches", "matches.csv")[flag])
    assert count(project) == n
    project.load("matches", HEADER + "".join(battles(41, 2)))
    assert count(project) == n + 1


def test_a_file_that_has_only_grown_just_loads(project):
    rows = battles(200, 1)
    project.load("matches", HEADER + "".join(rows) + "p,q,\n")
    at_the_end = [*rows, "p,q,a\n", *battles(500, 2)]
    at_the_start = [*battles(2000, 3), *at_the_end]
    for grown in at_the_end, at_the_start, sorted([*at_the_start, *battles(50, 4)]):
        project.load("matches", HEADER + "".join(grown))
        assert count(project) == len(grown)


def test_a_long_day_has_a_short_days_matches_by_chance(project):
    project.load("matches", HEADER + "".join(battles(12, 1, "xy")))
    project.write("matches.csv", HEADER + "".join(battles(200, 2, "xy")))
    assert "--append" in asked(project, "matches", "matches.csv")


def edited(rows):
    return ["p,q,a\n", *rows[1:]]


@pytest.mark.parametrize(
    ("n", "order"), [(60, list), (60, sorted), (60, edited), (70, list), (20, list)]
)
def test_a_copy_does_not_count_twice(project, n, order):
    project.load("matches", HEADER + "".join(battles(60, 1)))
    project.write("copy.csv", HEADER + "".join(order(battles(n, 1))))
    offers = asked(project, "matches", "copy.csv")
    assert [*asked(project, "matches", "matches.csv", "copy.csv")] == ["--append"]
    project.ok(*offers["--update"])
    assert count(project) == n
    project.ok(*offers["--append"])
    assert count(project) == 2 * n


@pytest.mark.parametrize("labels", ["uvwxyz", "xy"])
def test_ids_that_restart(project, labels):
    project.load("matches", with_ids(battles(30, 1, labels)))
    project.write("next.csv", with_ids(battles(20, 2, labels)))
    together = asked(project, "matches", "matches.csv", "next.csv")
    project.ok(*asked(project, "matches", "next.csv")["--append"])
    stored = project.sql("from matches order by all")
    assert len({row[3] for row in stored}) == 50
    project.ok(*together["--append"], "--replace")
    assert project.sql("from matches order by all") == stored


def test_a_winner_is_corrected_by_its_id(project):
    project.load("matches", with_ids(["x,y,a\n"] * 5))
    project.load("matches", with_ids(["x,y,b\n"] * 2))
    assert project.sql("select string_agg(winner, '' order by match_id) from matches") == [
        ("bbaaa",)
    ]
    project.write("fixtures.csv", with_ids(["x,y,\n"]))
    assert "--update" in asked(project, "matches", "fixtures.csv")


def test_anonymous_votes_under_one_name(project):
    project.load("rankings", "case_id,label\n1,x\n2,y\n")
    project.load("rankings", "case_id,label\n1,x\n1,y\n2,y\n")
    project.load("rankings", "case_id,label\n3,x\n")
    project.load("rankings", "case_id,label\n3,x\n3,x\n4,y\n")
    assert count(project, "rankings") == 6
    project.write("rankings.csv", "case_id,label\n4,x\n5,x\n")
    project.ok(*asked(project, "rankings", "rankings.csv")["--append"])
    assert count(project, "rankings") == 8


@pytest.mark.parametrize(
    ("layout", "jan", "feb", "n_cases"),
    [
        ("long", "reader_id,label\nr,x\ns,x\n", "reader_id,label\nr,y\ns,y\n", 1),
        ("readers", "r,s\nx,x\n", "r,s\ny,y\n", 2),
        ("counts", "x,y\n2,1\n", "x,y\n1,3\n", 2),
    ],
)
def test_files_of_one_name_with_no_case_ids(project, layout, jan, feb, n_cases):
    in_folders(project, jan=jan, feb=feb)
    tally = "select count(distinct case_id), count(*) from rankings"
    for _ in range(2):
        project.ok("load", "rankings", "jan/votes.csv", "--layout", layout)
    project.ok(*asked(project, "rankings", "feb/votes.csv", "--layout", layout)["--append"])
    assert project.sql(tally) == [(n_cases, 4)]
    project.ok("load", "rankings", "jan", "feb", "--layout", layout, "--replace")
    assert project.sql(tally) == [(n_cases, 4)]


def test_two_models_files_of_one_name(project):
    in_folders(
        project, big="case_id,label,score\n1,x,0.9\n", small="case_id,label,score\n1,x,0.6\n"
    )
    project.ok("load", "predictions", "big")
    project.ok(*asked(project, "predictions", "small")["--append"])
    stored = project.sql("select model, score from predictions order by 1")
    assert stored == [("votes", 0.9), ("votes (2)", 0.6)]


def test_a_new_text_does_not_get_an_old_known_label(project):
    project.load("documents", "document_id,text,label\n1,lost card,card\n2,helo,\n3,same,card\n")
    project.load("documents", "document_id,text\n2,hello\n")
    project.write("new.csv", "document_id,text\n1,money back\n3,same\n")
    project.ok(*asked(project, "documents", "new.csv")["--append"])
    assert project.sql("select document_id, text, known_label from documents order by 1") == [
        ("1", "lost card", "card"),
        ("1 (2)", "money back", None),
        ("2", "hello", None),
        ("3", "same", "card"),
    ]


def test_options_that_do_not_fit(project):
    project.write("x.csv", "case_id,label\n1,x\n")
    assert "one of the two" in project.refused("load", "rankings", "x.csv", "--append", "--update")
    assert "not for gold" in project.refused("load", "gold", "x.csv", "--append")
