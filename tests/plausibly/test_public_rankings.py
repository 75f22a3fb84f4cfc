"""The public data sets of rankings, in the formats in which they are published."""

import csv
import re

import numpy as np
import pytest

from sampler_core import Ranking
from tests.sampler_core.oracles import stein_errors

pytestmark = pytest.mark.slow


def assert_posterior(project, case, labels, rankings):
    drawn = project.sql(f"""
        select label, list(plausibility order by draw) from plausibility_draws
        where case_id = '{case}' group by label
    """)
    shares = np.transpose([dict(drawn)[label] for label in labels])
    assert abs(stein_errors(rankings, shares)).max() < 5
    return shares


@pytest.mark.parametrize("name", ["sushi.soc", "skaters.toc", "education_qualities.toi"])
def test_preflib(project, public_data, name):
    path = public_data / "preflib" / name
    project.ok("load", "rankings", path)
    assert "warning" not in project.run("--keep-draws", 100).err

    text = path.read_text("utf-8")
    labels = re.findall(r"ALTERNATIVE NAME \d+: (.*)", text)
    orders = [
        (int(count), [re.findall(r"\d+", tie) for tie in re.findall(r"{.*?}|\d+", order)])
        for count, order in re.findall(r"^(\d+): (.*)", text, re.MULTILINE)
    ]
    rankings = [Ranking([[int(n) - 1 for n in tie] for tie in ties], n) for n, ties in orders]
    shares = assert_posterior(project, path.stem, labels, rankings)
    assert project.sql("select n_rankings, converged from case_labels") == [
        (sum(count for count, _ in orders), True)
    ]
    if name == "skaters.toc":  # the oracle can fail
        assert abs(stein_errors(rankings, shares**0.8)).max() > 5


def test_grammar(project, public_data):
    path = public_data / "grammar" / "rankings.csv"
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    project.ok("load", "rankings", path, "--omitted", "unseen")
    project.run()
    cases = len({row["case_id"] for row in rows})
    assert project.sql("select count(*), sum(n_rankings), min(converged) from case_labels") == [
        (cases, 2306, True)
    ]

    project.ok("load", "rankings", path, "--omitted", "unseen", "--case", "all", "--replace")
    project.run("--max-loss", 1)
    assert project.sql("select case_id, label, n_rankings, converged from case_labels") == [
        ("all", "AMU", 2306, True)  # the winner that the study reports
    ]
    assert project.sql("select count(*) from plausibilities") == [(13,)]


def test_selectors_give_the_numbers_of_the_long_file(project, dermatology):
    names = dermatology / "conditions.txt"
    project.ok("load", "labels", names)
    project.ok("load", "rankings", dermatology / "rankings.csv")
    project.run("--analysis", "long", "--no-learn")  # only the long file names its readers
    project.ok(
        "load", "rankings", dermatology / "selectors.json", "--label-names", names, "--replace"
    )
    project.run("--no-learn")
    assert project.last_run("cases_fitted") == (1947,)
    assert project.numbers() == project.numbers("long")
