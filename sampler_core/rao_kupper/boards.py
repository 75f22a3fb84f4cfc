"""What the other matches say of each board, which is that board's prior."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.mcmc.threads import report_sweeps
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.mode import climb, find_mode
from sampler_core.rao_kupper.priors import NormalPrior

# How far a label's log strength on a board may be from that in the other matches,
_GAPS = np.geomspace(0.02, 4, 24)
# with a log-normal prior of this median and spread for the usual board, and this spread around it.
_USUAL_GAP, _USUAL_SPREAD, _OWN_SPREAD = 0.25, 1.0, 0.4
_MARGIN_GAP = 0.5
_LABELS_TO_JUDGE_BY = 200


class _Elsewhere(NamedTuple):
    """A board's parameters, as a normal distribution given only the other matches."""

    mean: Float[np.ndarray, "parameter"]
    covariance: Float[np.ndarray, "parameter parameter"]

    def kept(self, labels: Int[np.ndarray, "_"], n_labels: int) -> Self:
        places = np.r_[labels, n_labels : len(self.mean)]
        return type(self)(self.mean[places], self.covariance[np.ix_(places, places)])

    def prior(self, n_labels: int, gap: float) -> NormalPrior:
        variances = np.zeros(len(self.mean))
        variances[:n_labels], variances[-1] = gap**2, _MARGIN_GAP**2
        return NormalPrior(self.mean, np.linalg.inv(self.covariance + np.diag(variances)))


def board_priors(
    matches: Matches,
    boards: Sequence[Int[np.ndarray, "_"]],
    prior: NormalPrior,
    overall: Float[np.ndarray, "parameter"],
) -> Iterator[tuple[Int[np.ndarray, "_"], Int[np.ndarray, "_"], NormalPrior]]:
    """Yield each board's rows, its labels, and their prior: equation 48."""
    found, evidence = [], []
    for rows in boards:
        labels = np.union1d(matches.a[rows], matches.b[rows])
        mode = find_mode(matches[np.delete(np.arange(len(matches)), rows)], prior, overall)
        places = np.r_[labels, matches.n_labels : matches.n_parameters]
        root = mode.root()[places]
        elsewhere = _Elsewhere(mode.parameters[places], root @ root.T)
        found.append((rows, labels, elsewhere))
        evidence.append(_evidence(matches[rows].among(labels), elsewhere))
        report_sweeps(0)
    for (rows, labels, elsewhere), gap in zip(found, _gaps(np.array(evidence)), strict=True):
        yield rows, labels, elsewhere.prior(len(labels), gap)


def _evidence(matches: Matches, elsewhere: _Elsewhere) -> list[float]:
    """Return the log marginal likelihood of each gap, by Laplace's method on the busiest labels."""
    busiest = np.argsort(-matches.of_each_label(matches.weights))[:_LABELS_TO_JUDGE_BY]
    elsewhere, matches = elsewhere.kept(busiest, matches.n_labels), matches.among(busiest).merged()
    centre = climb(matches, elsewhere.prior(len(busiest), 2 * _USUAL_GAP))
    terms = Expansion(matches, centre)
    curvature, gradient = terms.curvature(), terms.gradient()

    def at(gap: float) -> float:
        prior = elsewhere.prior(len(busiest), gap)
        slope, precision = gradient + prior.gradient(centre), curvature + prior.precision
        volumes = np.linalg.slogdet(prior.precision)[1] - np.linalg.slogdet(precision)[1]
        gain = slope @ np.linalg.solve(precision, slope)
        return float(prior.log_density(centre) + (gain + volumes) / 2)

    return [at(gap) for gap in _GAPS]


def _gaps(evidence: Float[np.ndarray, "board gap"]) -> Float[np.ndarray, "board"]:
    """Return each board's root mean square gap. A thin board takes after the others."""
    logs, evidence = np.log(_GAPS), evidence.reshape(-1, len(_GAPS))
    around = -((logs - logs[:, None]) ** 2) / (2 * _OWN_SPREAD**2)
    joint = evidence[:, None] + around - np.logaddexp.reduce(around, axis=1, keepdims=True)
    of_usual = np.logaddexp.reduce(joint, axis=2, keepdims=True)
    usual = of_usual.sum(axis=0)[:, 0] - np.log(_GAPS / _USUAL_GAP) ** 2 / (2 * _USUAL_SPREAD**2)
    weights = np.exp(usual - np.logaddexp.reduce(usual))
    return np.asarray(np.sqrt(np.exp(joint - of_usual) @ _GAPS**2 @ weights))
