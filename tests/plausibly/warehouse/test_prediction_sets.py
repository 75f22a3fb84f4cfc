import numpy as np
from pytest import approx  # noqa: PT013

from sampler_core import simulate_rankings
from tests.plausibly.warehouse import studies

HEADER = "model,case_id,label,score\n"


def test_sets_against_brute_force_and_on_held_out_cases(project):
    n_cases, n_labels, random = 1200, 10, np.random.default_rng(0)
    study = simulate_rankings(n_cases + 5, n_labels, readers=(2, 3), listed=(1, 1), prior_shape=0.2)
    scores = ((study.plausibility + 0.02) * random.lognormal(size=study.plausibility.shape)).round(
        3
    )
    scores[scores < 0.004] = np.nan
    studies.load(project, study.cases[:n_cases], n_labels, {"m": scores})
    project.run()
    scores = np.nan_to_num(scores, nan=-np.inf)
    plausibility = studies.matrix(project, "plausibility")
    irn = studies.votes(study.cases[:n_cases], n_labels)
    listed = plausibility * (irn > 0)
    targets = {
        "plausibility": plausibility,
        "listed": listed / listed.sum(1, keepdims=True),
        "irn": irn,
    }

    for target, weights in targets.items():
        options = f"target := '{target}', holdout := 0.5"
        everything = studies.matrix(project, "calibrated_on", f"prediction_sets('m', 1, {options})")
        used = everything[:n_cases, 0] == 1
        assert used.mean() == approx(0.5, abs=0.05)
        assert not everything[n_cases:].any(), "cases with no rankings can't calibrate"

        ranked, allowed = scores[:n_cases], 0.1 * (used.sum() + 1) - 1
        threshold = max(
            t for t in np.unique(scores) if weights[used][ranked[used] < t].sum() <= allowed
        )
        members = studies.matrix(project, "1", f"prediction_sets('m', 0.9, {options})")
        assert np.array_equal(members, scores >= threshold)

        held_out = (ranked >= threshold)[~used]
        coverage = (weights[~used] * held_out).sum(axis=1).mean()
        assert project.sql(f"from prediction_set_scores('m', 0.9, target := '{target}')") == [
            approx((threshold, coverage, held_out.sum(axis=1).mean(), len(held_out)))
        ]
        assert coverage == approx(0.9, abs=0.025)

    query = "select count(distinct case_id) from prediction_sets('m', 0.999) where calibrated_on"
    assert project.sql(query) == [(n_cases,)]


def test_too_few_cases_give_the_whole_catalogue_and_bad_arguments_a_reason(published):
    rows = [f"m,{case},flu,1\nm,{case},gout,2\n" for case in "abcdz"]
    published.load("predictions", HEADER + "".join(rows))
    published.run()
    query = "select case_id, count(*), count(score) from prediction_sets('m', 0.9) group by 1"
    assert sorted(published.sql(query)) == [(case, 5, 1) for case in "abcdz"]
    assert published.sql("from prediction_set_scores('m', 0.9)") == [(-np.inf, 1, 5, 2)]
    assert published.sql("from prediction_set_scores('m', 0.9, holdout := 0)") == [
        (-np.inf, None, None, 0)
    ]
    assert published.sql("select distinct label from prediction_sets('m', 0.2)") == [("flu",)]

    for macro in "prediction_sets", "prediction_set_scores":
        for arguments, cause in {
            "'n', 0.9": "no model n",
            "'m', 90": "at most 1",
            "'m', null": "at most 1",
            "'m', 0.9, target := 'votes'": "'irn'",
            "'m', 0.9, holdout := 1": "below 1",
        }.items():
            assert cause in published.refused("sql", f"from {macro}({arguments})")
