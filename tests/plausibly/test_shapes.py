"""Shapes of data that break ranking tools, from a table to the views, against exact answers."""

import numpy as np
import polars as pl
import pytest

import plausibly
from sampler_core import Ranking
from tests.sampler_core.oracles import log_likelihood

pytestmark = pytest.mark.slow


def shown(*groups, weight=1):
    return Ranking(groups, weight, "unseen")


SHAPES = {
    "tied winners": [shown([0, 1], [2])],
    "one ties everything": [shown([0, 1, 2], weight=9), shown([0], [1], [2])],
    "one label": [Ranking([[0]]), shown([1]), shown([2], [1])],
    "one reader": [shown([0], [1], [2])],
    "two disagree": [shown([0], [1]), shown([1], [0])],
    "always wins or loses": [shown([0], [1], [2], [3], weight=2), shown([0], [2], [1], [3])],
    "chain": [shown([0], [1]), shown([1], [2]), shown([2], [3])],
    "two groups": [shown([0], [1], weight=3), shown([2], [3]), shown([1, 2])],
}
TIES = {f"tie of {n}": [shown(range(n), [n])] for n in (12, 200)}


def as_table(cases):
    rows = [
        (case, n, f"{label:03}", rank, ranking.weight, ranking.omitted)
        for case, rankings in cases.items()
        for n, ranking in enumerate(rankings)
        for rank, group in enumerate(ranking.groups, start=1)
        for label in group
    ]
    return pl.DataFrame(
        rows, ["case_id", "round", "label", "rank", "weight", "omitted"], orient="row"
    )


@pytest.fixture(scope="module")
def fitted():
    return plausibly.aggregate(as_table(SHAPES | TIES), unlisted="none")


def labels_of(result, case):
    assert result.case_labels.filter(case_id=case)["converged"].item()
    found = result.plausibilities.filter(case_id=case).sort("label")
    assert np.isfinite(found.drop("case_id", "label", "irn").to_numpy()).all()
    return found


@pytest.mark.parametrize("case", SHAPES)
def test_small_shapes_match_importance_sampling(fitted, case):
    found = labels_of(fitted, case)
    shares = np.random.default_rng(0).dirichlet([1] * len(found), 400_000)
    weights = np.exp(log_likelihood(SHAPES[case], shares))
    weights /= weights.sum()
    assert (abs(found["plausibility"] - weights @ shares) < 4 * found["mcse"] + 0.001).all()
    p_top1 = np.bincount(shares.argmax(axis=1), weights)
    np.testing.assert_allclose(found["p_top1"], p_top1, atol=0.06)


@pytest.mark.parametrize("size", [12, 200])
def test_a_large_tie(fitted, size):
    *tied, last = labels_of(fitted, f"tie of {size}").to_dicts()
    random = np.random.default_rng(0)
    strengths = random.exponential(size=(40_000, size + 1))
    # By symmetry, the label that arrives last in a draw from the prior is a posterior draw.
    loser = np.argmax(random.exponential(size=strengths.shape) / strengths, axis=1)
    share = np.mean(strengths[np.arange(len(loser)), loser] / strengths.sum(axis=1))
    assert last["plausibility"] == pytest.approx(share, abs=4 * last["mcse"] + share / 50)
    assert {(label["rank"], label["plausibility"]) for label in tied} == {
        (1, tied[0]["plausibility"])
    }


def test_two_readers_who_exactly_disagree(fitted):
    case = fitted.case_labels.filter(case_id="two disagree")
    columns = "label", "certainty", "runner_up", "runner_up_certainty"
    assert case.select(columns).row(0) == ("000", 0.5, "001", 0.5)


def test_groups_that_were_never_compared_are_named(project):
    as_table(SHAPES).filter(pl.col("case_id").is_in(["chain", "two groups"])).write_csv("x.csv")
    project.ok("load", "rankings", "x.csv")
    warnings = project.run().err
    assert "In 1 case some groups of labels were never compared, so only the prior" in warnings
    assert 'case "two groups": 2 groups, those of "000", "002"' in warnings


def votes(random, strengths, first, second):
    wins = random.random(len(first)) < strengths[first] / (strengths[first] + strengths[second])
    return pl.DataFrame(
        {"model_a": first, "model_b": second, "winner": np.where(wins, first, second)}
    )


def test_a_newcomer_that_wins_most_of_few_votes_tops_its_leaderboard(project):
    random = np.random.default_rng(0)
    first, step = random.integers(5, size=2000), random.integers(1, 5, size=2000)
    old = votes(random, np.array([1.3, 1.1, 1, 0.9, 0.8]), first, (first + step) % 5)
    new = "".join(f"new,{n % 5},{'model_a' if n < 16 else 'model_b'}\n" for n in range(20))
    project.load("rankings", old.write_csv() + new, "--layout", "pairs")
    assert "warning" not in project.run().err
    assert project.sql("select label, n_rankings, converged from case_labels") == [
        ("new", 2020, True)
    ]


@pytest.mark.drill
def test_a_hundred_thousand_votes_on_500_labels_among_small_cases():
    random = np.random.default_rng(0)
    first = random.integers(500, size=100_000)
    second = (first + random.integers(1, 500, size=100_000)) % 500
    large = votes(random, np.exp(random.uniform(-0.5, 0.5, 500)), first, second)
    wins = random.integers(1, 50, size=(3000, 2))
    small = pl.DataFrame(
        {"model_a": 0, "model_b": 1, "winner": [0, 1] * 3000, "weight": wins.ravel()}
    ).with_columns(case_id=pl.format("small {}", (pl.int_range(6000) // 2).cast(str).str.zfill(4)))
    table = pl.concat([large.with_columns(case_id=pl.lit("large")), small], how="diagonal_relaxed")
    result = plausibly.aggregate(table, layout="pairs", learn=False)
    assert result.case_labels["converged"].all()

    # With 400 votes a label the posterior of log strengths is near normal around its mode.
    games = np.zeros((500, 500))
    np.add.at(games, (first, second), 1)
    games, won, mode = games + games.T, np.bincount(large["winner"]), np.ones(500)
    for _ in range(200):
        mode = (1 + won) / (1 + (games / np.add.outer(mode, mode)).sum(axis=1))
    found = labels_of(result, "large").sort(pl.col("label").cast(int))
    np.testing.assert_allclose(found["plausibility"], mode / mode.sum(), rtol=0.025)

    found = result.plausibilities.filter(pl.col("case_id") != "large", label="0")
    errors = found["plausibility"] - (wins[:, 0] + 1) / (wins.sum(axis=1) + 2)
    assert (abs(errors) < 5 * found["mcse"] + 1e-6).all()
