"""Simulated studies and models, as tables."""

import numpy as np
import polars as pl


def label(number):
    return f"label {number}"


def rankings(cases):
    rows = [
        (str(case), f"r{reader}", label(number), place)
        for case, readers in enumerate(cases)
        for reader, ranking in enumerate(readers)
        for place, tie in enumerate(ranking.groups, 1)
        for number in tie
    ]
    return pl.DataFrame(rows, ["case_id", "reader_id", "label", "rank"], orient="row")


def predictions(models):
    """Each model is [case, label], with NaN for no score."""
    rows = [
        (model, str(case), label(number), float(scores[case, number]))
        for model, scores in models.items()
        for case, number in np.argwhere(~np.isnan(scores)).tolist()
    ]
    return pl.DataFrame(rows, ["model", "case_id", "label", "score"], orient="row")


def votes(cases, n_labels):
    """Inverse rank normalisation, as [case, label]."""
    scores = np.zeros((len(cases), n_labels))
    for case, readers in enumerate(cases):
        for ranking in readers:
            for place, tie in enumerate(ranking.groups, 1):
                scores[case, tie] += 1 / place
    return scores / scores.sum(axis=1, keepdims=True)


def load(project, cases, n_labels, models=None):
    catalogue = "".join(f"{label(n)},kind {n % 3}\n" for n in range(n_labels))
    project.load("labels", "label,category\n" + catalogue)
    project.load("rankings", rankings(cases).write_csv())
    if models:
        project.load("predictions", predictions(models).write_csv())


def matrix(project, column, view="all_plausibilities"):
    """A view's column as [case, label]."""
    rows = project.sql(f"select case_id::int, label[7:]::int, {column} from {view}")
    case, number, values = map(np.array, zip(*rows, strict=True))
    found = np.zeros((case.max() + 1, number.max() + 1))
    found[case, number] = values
    return found
