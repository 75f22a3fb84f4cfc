"""Models' scores, against brute force on posterior draws and against the simulated truth."""

from itertools import permutations
from statistics import NormalDist

import numpy as np
import pytest

from sampler_core import simulate_rankings
from tests.plausibly.warehouse import studies

HEADER = "model,case_id,label,score\n"


def chosen(scores, k, random):
    """Which labels are among the best k of [..., label], with ties broken at random."""
    jittered = np.nan_to_num(scores, nan=-np.inf) + 1e-9 * random.random(scores.shape)
    return (np.argsort(np.argsort(-jittered)) < k) & ~np.isnan(scores)


def test_against_brute_force_on_posterior_draws(project):
    n_cases, n_labels, n_draws, random = 120, 8, 2000, np.random.default_rng(0)
    study = simulate_rankings(n_cases, n_labels, readers=(1, 4), listed=(1, 1), prior_shape=0.4)
    sharp, blunt, sparse = (study.plausibility + random.random((3, n_cases, n_labels)) / 2).round(4)
    sparse[random.random(sparse.shape) < 0.4] = sparse[:20] = np.nan
    models = {"sharp": sharp, "tied": (3 * blunt).round(), "sparse": sparse}
    studies.load(project, study.cases, n_labels, models)
    project.run("--unlisted", "each", "--keep-draws", n_draws)

    # Given their sum, the unlisted labels' shares still have their prior.
    draws = np.zeros((n_draws, n_cases, n_labels))
    query = """
        select case_id::int, label[7:]::int, list(plausibility order by draw)
        from plausibility_draws group by all
    """
    for case, label, shares in project.sql(query):
        draws[:, case, label] = shares
    parts = random.exponential(size=draws.shape) * (draws[:1] == 0)
    left = 1 - draws.sum(axis=2, keepdims=True)
    draws += left * parts / np.maximum(parts.sum(axis=2, keepdims=True), 1e-300)
    is_top = draws == draws.max(axis=2, keepdims=True)
    irn = studies.votes(study.cases, n_labels)
    is_voted = chosen(np.broadcast_to(irn.round(9), draws.shape), 1, random)

    hits, naive = {}, {}
    for model, scores in models.items():
        for k in 1, 2, 3, 5:
            best = chosen(np.broadcast_to(scores, draws.shape), k, random)
            absent = np.where(np.isnan(scores).all(axis=1), np.nan, 0)
            hits[model, k] = (best & is_top).any(axis=2) + absent
            naive[model, k] = np.nanmean((best & is_voted).any(axis=2) + absent)

    def by_draw_and_case(outcomes):
        outcomes = outcomes[:, ~np.isnan(outcomes[0])]
        means = outcomes.mean(axis=0)
        # Cases that are alike share their draws, though their truths are independent.
        by_draw = random.permuted(outcomes, axis=0).mean(axis=1)
        return by_draw, means.std(ddof=1) / len(means) ** 0.5, len(means)

    scores = project.records("from model_scores")
    assert len(scores) == len(hits)
    for row in scores:
        accuracies, se, n = by_draw_and_case(hits[row["model"], row["k"]])
        assert row["n_cases"] == n
        assert row["accuracy"] == pytest.approx(accuracies.mean(), abs=0.003)
        assert row["se"] == pytest.approx(se, rel=0.03)
        assert [row["low"], row["high"]] == pytest.approx(
            np.quantile(accuracies, [0.05, 0.95]), abs=0.01
        )
        assert row["naive_accuracy"] == pytest.approx(naive[row["model"], row["k"]], abs=0.003)

    pairs = project.records("from model_comparisons")
    assert len(pairs) == 4 * len([*permutations(models, 2)])
    assert any(0.05 < row["p_better"] < 0.45 for row in pairs)
    for row in pairs:
        leads, se, n = by_draw_and_case(hits[row["model"], row["k"]] - hits[row["rival"], row["k"]])
        assert row["n_cases"] == n
        assert row["difference"] == pytest.approx(leads.mean(), abs=0.004)
        assert row["se"] == pytest.approx(se, rel=0.03)
        assert row["p_better"] == pytest.approx(np.mean(1 + np.sign(leads.round(9))) / 2, abs=0.035)

    for category in range(3):
        query = f"""
            select plausibility, p_top1 from category_plausibilities
            where category = 'kind {category}' order by case_id::int
        """
        plausibility, p_top1 = np.array(project.sql(query)).T
        assert plausibility == pytest.approx(
            draws[..., category::3].sum(axis=2).mean(axis=0), abs=0.02
        )
        assert p_top1 == pytest.approx(is_top[..., category::3].any(axis=2).mean(axis=0), abs=0.05)


@pytest.mark.slow
def test_the_interval_covers_the_true_accuracy_nine_times_in_ten(project):
    """Each study is one model's cases. 300 studies leave a standard error of 0.017."""
    n_studies, size, n_labels, random = 300, 30, 4, np.random.default_rng(1)
    study = simulate_rankings(n_studies * size, n_labels, readers=(2, 3), listed=(1, 2), seed=1)
    scores = studies.votes(study.cases, n_labels) + random.random((len(study.cases), n_labels)) / 3
    rows = studies.predictions({"": scores})
    studies.load(project, study.cases, n_labels)
    project.load(
        "predictions", rows.with_columns(model=rows["case_id"].cast(int) // size).write_csv()
    )
    project.run("--unlisted", "each")

    for k in 1, 2:
        hit = chosen(scores, k, random)[np.arange(len(scores)), study.plausibility.argmax(axis=1)]
        truth = hit.reshape(n_studies, size).mean(axis=1)
        query = (
            f"select low, high, naive_accuracy from model_scores where k = {k} order by model::int"
        )
        low, high, naive = np.array(project.sql(query)).T
        assert np.mean((low <= truth) & (truth <= high)) == pytest.approx(0.9, abs=0.045)
        assert np.mean(abs(naive - truth) <= (high - low) / 2) < 0.7, "the naive one would fail"


def test_the_formulas_exactly(published):
    rows = "m,a,flu,2\nm,a,cold,1\nm,d,flu,5\nm,d,cold,5\nm,b,mumps,1\nn,a,cold,1\nn,d,cold,1\n"
    published.load("predictions", HEADER + rows)
    published.run()
    p = {
        (c, name): v
        for c, name, v in published.sql("select case_id, label, p_top1 from all_plausibilities")
    }
    hits = np.array([p["a", "flu"], (p["d", "flu"] + p["d", "cold"]) / 2, p["b", "mumps"]])
    margin = 1.645 * np.sum(hits * (1 - hits)) ** 0.5 / 3
    query = "select * exclude (run_id, model, k) from model_scores where model = 'm' and k = 1"
    mean, se = hits.mean(), hits.std(ddof=1) / 3**0.5
    assert published.sql(query) == [
        pytest.approx((mean, mean - margin, mean + margin, se, 1.5 / 3, 3))
    ]

    a, b = np.array([[p["a", "flu"], p["d", "flu"] / 2], [p["a", "cold"], p["d", "cold"] / 2]])
    chance = NormalDist().cdf(np.sum(a - b) / np.sum(a + b - (a - b) ** 2) ** 0.5)
    query = "select p_better from model_comparisons where k = 1 order by model"
    assert published.sql(query) == [
        pytest.approx((chance,), abs=2e-7),
        pytest.approx((1 - chance,), abs=2e-7),
    ]


def test_with_no_doubt_or_no_cases(published):
    rows = "right,c,flu,1\nsame,c,flu,9\nwrong,c,cold,1\nelsewhere,z,flu,1\n"
    published.load("predictions", HEADER + rows)
    assert '"elsewhere"' in published.run("--unlisted", "none").err
    query = (
        "select model, accuracy, low, high, se, n_cases from model_scores where k = 1 order by 1"
    )
    assert published.sql(query) == [
        ("elsewhere", None, None, None, None, 0),
        ("right", 1, 1, 1, None, 1),
        ("same", 1, 1, 1, None, 1),
        ("wrong", 0, 0, 0, None, 1),
    ]
    query = "select model, rival, p_better from model_comparisons where k = 1"
    chances = {(model, rival): p for model, rival, p in published.sql(query)}
    assert [chances["right", rival] for rival in ("wrong", "same", "elsewhere")] == [1, 0.5, None]
    assert chances["wrong", "right"] == 0


def test_there_is_no_naive_score_without_a_vote(published):
    published.load("predictions", HEADER + "m,a,flu,1\n")
    published.run("--omitted", "unseen")
    assert published.sql("select distinct naive_accuracy, n_cases from model_scores") == [(None, 1)]


def test_labels_with_no_category_are_one(published):
    published.load("labels", "label,category\nflu,serious\nmeasles,serious\n")
    published.run()
    expected = published.sql("""
        select case_id, category, sum(plausibility), sum(p_top1)
        from all_plausibilities join labels using (label) group by all order by all
    """)
    found = published.sql("select * exclude run_id from category_plausibilities order by all")
    assert len(found) == 8
    assert found == [pytest.approx(row) for row in expected]
