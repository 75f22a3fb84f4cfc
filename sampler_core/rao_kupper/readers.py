"""Each reader's verdicts, set against ratings that were fitted without them."""

from typing import NamedTuple

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.mcmc.threads import report_sweeps
from sampler_core.rao_kupper.likelihood import chances, margin_of
from sampler_core.rao_kupper.matches import A_WINS, B_WINS, Matches
from sampler_core.rao_kupper.mode import NormalPrior, find_mode

_FOLDS = 8


class Verdicts(NamedTuple):
    """Sums over each reader's matches."""

    outcomes: Float[np.ndarray, "reader 3"]
    expected_outcomes: Float[np.ndarray, "reader 3"]  # from the other readers, on the same matches
    # Of their wins and losses between labels that the others have an order for:
    n_decisive: Float[np.ndarray, "reader"]
    n_agreeing: Float[np.ndarray, "reader"]
    expected_agreeing: Float[np.ndarray, "reader"]
    # The numerator and the denominator of equation 49.
    agreement: Float[np.ndarray, "reader"]
    signal: Float[np.ndarray, "reader"]


def judge_readers(
    matches: Matches,
    readers: Int[np.ndarray, "row"],
    prior: NormalPrior,
    overall: Float[np.ndarray, "parameter"],
) -> Verdicts:
    """Judge each fold of readers by the others. They are numbered from 0, and -1 is anonymous."""
    n_readers, is_named = readers.max(initial=-1) + 1, readers >= 0
    named, own = matches[is_named], readers[is_named]
    folds = np.append(_deal(np.bincount(own, named.weights, n_readers)), -1)
    leads, gaps, margins = np.zeros((3, len(named)))
    for fold in np.unique(folds[own]):
        others = find_mode(matches[folds[readers] != fold].merged(), prior, overall).parameters
        # A label that only these readers saw has no rating among the others.
        is_seen = matches.of_each_label((folds[readers] != fold).astype(float)) > 0
        hidden = named[rows := folds[own] == fold]
        leads[rows], margins[rows] = hidden.leads(others), margin_of(others)
        gaps[rows] = (others[hidden.a] - others[hidden.b]) * is_seen[hidden.a] * is_seen[hidden.b]
        report_sweeps(0)

    def summed(values: Float[np.ndarray, "row"]) -> Float[np.ndarray, "reader"]:
        return np.bincount(own, values, n_readers)

    a, b = chances(leads, margins)
    expected = named.weights * np.stack([a, 1 - a - b, b])
    wins, losses = named.counts[:, A_WINS], named.counts[:, B_WINS]
    decisive, lean = (wins + losses) * (gaps != 0), (a - b) / np.maximum(a + b, 1e-300)
    ahead, behind = chances(gaps, margins)
    signal = (ahead - behind) / np.maximum(ahead + behind, 1e-300)
    return Verdicts(
        outcomes=np.stack([*map(summed, named.counts.T)], axis=1),
        expected_outcomes=np.stack([*map(summed, expected)], axis=1),
        n_decisive=summed(decisive),
        n_agreeing=summed(wins * (gaps > 0) + losses * (gaps < 0)),
        expected_agreeing=summed(decisive * (1 + np.sign(gaps) * lean) / 2),
        agreement=summed((wins - losses) * signal),
        signal=summed(decisive * signal**2),
    )


def _deal(weights: Float[np.ndarray, "reader"]) -> Int[np.ndarray, "reader"]:
    """Return folds of about equal weight. A reader who fills one has it alone."""
    order = np.argsort(-weights, kind="stable")
    shares = np.minimum(weights[order] / max(weights.sum(), 1e-300) * _FOLDS, 1)
    return np.asarray((np.cumsum(shares) - shares + 1e-9).astype(int)[np.argsort(order)])
