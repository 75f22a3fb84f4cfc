"""Strengths that take a random walk through the periods, at a speed that is learned.

A label in a period is a label of its own, and the prior ties each to the next. The paths are
fitted. The sampler then takes the past's distance from the present as known, and what is not
known of that is added to its draws.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.mcmc.threads import every_core, report_sweeps
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.mode import climb
from sampler_core.rao_kupper.priors import LinearMap, NormalPrior, Prior, WalkPrior

# Speeds are tried from this variance over the whole span, each four times the last.
_LEAST_VARIANCE, _MOST_SPEEDS = 1e-3, 12
# Strengths stand still unless some speed makes the matches e times this more likely.
_LEAST_GAIN = 3.0
_DRAWS_AT_ONCE = 8


class Calendar(NamedTuple):
    """When the matches were played."""

    periods: Int[np.ndarray, "row"]
    years: Float[np.ndarray, "period"]  # each period's time, in rising order


class Doubt(NamedTuple):
    """What is not known of the paths, beyond what the sampler finds."""

    shifts: Float[np.ndarray, "label draw"]  # of the present
    variances: Float[np.ndarray, "period label"]


@dataclass(frozen=True)
class Drift:
    """The most likely paths, at the most likely speed."""

    speed: float  # the variance that a year adds to a log strength
    periods: Int[np.ndarray, "row"]
    prior: WalkPrior
    mode: Float[np.ndarray, "parameter"]

    @property
    def now(self) -> Float[np.ndarray, "_"]:
        """The parameters in the last period."""
        return self.mode[self.prior.n_past :]

    @property
    def gaps(self) -> Float[np.ndarray, "period label"]:
        """How much stronger than now each label was."""
        paths = self.prior.paths(self.mode)
        return np.asarray(paths - paths[-1])

    def offsets(self, matches: Matches) -> Float[np.ndarray, "row"]:
        """Return how much further ahead than now `a` was in each row."""
        gaps = self.gaps
        return np.asarray(gaps[self.periods, matches.a] - gaps[self.periods, matches.b])

    def in_periods(self, matches: Matches) -> Matches:
        """Return the matches between labels in periods."""
        return _in_periods(matches, self.periods, len(self.prior.steps) + 1)

    def loosened(self, matches: Matches) -> Self:
        """Fit the paths again, under a prior that is of each label's whole path."""
        merged = self.in_periods(matches).merged()
        prior = self.prior.loosened(Expansion(merged, self.mode).diagonal())
        return replace(self, prior=prior, mode=climb(merged, prior, self.mode))

    def present_variances(self, matches: Matches) -> Float[np.ndarray, "label"]:
        """Return each label's variance in the last period, were the others known."""
        diagonal = Expansion(self.in_periods(matches), self.mode).diagonal()
        return np.asarray(self.prior.paths(self.prior.variances(diagonal))[-1])

    def doubt(self, matches: Matches, n_draws: int, random: np.random.Generator) -> Doubt:
        """Draw paths from the normal at the mode, by solving for perturbed gradients."""
        walk, terms = self.prior, Expansion(self.in_periods(matches).merged(), self.mode)
        still = Expansion(replace(matches, offsets=self.offsets(matches)).merged(), self.now)
        factor, of_paths, of_now = terms.factor(), _solver(walk, terms), _solver(walk.now, still)

        def draw(random: np.random.Generator) -> Doubt:
            noise = factor.T @ random.standard_normal((factor.shape[0], _DRAWS_AT_ONCE))
            noise += walk.noise(random, _DRAWS_AT_ONCE)
            paths = walk.paths(of_paths(noise))
            # Summed over the periods, the same noise gives the part that the sampler will draw.
            noise[walk.n_past :][: walk.n_labels] = walk.paths(noise).sum(axis=0)
            paths -= of_now(noise[walk.n_past :])[: walk.n_labels]
            paths -= paths.mean(axis=1, keepdims=True)
            report_sweeps(0)
            return Doubt(paths[-1].copy(), (paths**2).mean(axis=2))

        with every_core() as threads:
            found = threads.map(draw, random.spawn(-(-n_draws // _DRAWS_AT_ONCE)))
            shifts, variances = zip(*found, strict=True)
        return Doubt(np.hstack([*shifts, -np.hstack(shifts)]), np.mean(variances, axis=0))


def learn_drift(
    matches: Matches, calendar: Calendar, now: NormalPrior, still: Float[np.ndarray, "parameter"]
) -> Drift | None:
    """Return the paths, or None if the matches show no drift. `still` is the mode without any."""
    if len(calendar.years) < 2:
        return None
    merged = _in_periods(matches, calendar.periods, len(calendar.years)).merged()

    def fit(speed: float, start: Drift | None) -> tuple[Drift, float]:
        """Return the paths at a speed, and its log marginal likelihood by Laplace's method."""
        walk = WalkPrior(now, matches.n_labels, speed * np.diff(calendar.years))
        mode = climb(merged, walk, start.mode) if start else walk.standing_still(still)
        terms = Expansion(merged, mode)
        height = terms.log_likelihood() + walk.log_density(mode)
        drift = Drift(speed, calendar.periods, walk, mode)
        return drift, height - walk.complexity(terms.diagonal()) / 2

    slowest = _LEAST_VARIANCE / np.ptp(calendar.years)
    found = [fit(slowest * 1e-9, None)]
    for speed in slowest * 4.0 ** np.arange(_MOST_SPEEDS):
        found.append(fit(speed, found[-1][0]))
        if found[-1][1] < max(evidence for _, evidence in found) - _LEAST_GAIN:
            break
    drifts, evidence = zip(*found, strict=True)
    if evidence[best := int(np.argmax(evidence))] < evidence[0] + _LEAST_GAIN:
        return None
    if not 1 < best < len(found) - 1:
        return found[best][0]
    # The likelihood is lopsided, so one parabola through speeds so far apart would peak too low.
    near = [found[best], *(fit(drifts[best].speed * ratio, drifts[best]) for ratio in (0.5, 2))]
    near += found[best - 1], found[best + 1]
    drifts, evidence = zip(*sorted(near, key=lambda pair: pair[0].speed), strict=True)
    best = 1 + int(np.argmax(evidence[1:-1]))
    below, at, above = evidence[best - 1 : best + 2]
    # Intervals need the speed's mean, which lies above the peak by as much as that is in doubt.
    doublings = ((above - below) / 2 + 1.5 * np.log(2)) / max(2 * at - above - below, 1)
    return fit(drifts[best].speed * 2**doublings, drifts[best])[0]


def _in_periods(matches: Matches, periods: Int[np.ndarray, "row"], n_periods: int) -> Matches:
    a, b = periods * matches.n_labels + np.stack([matches.a, matches.b])
    return Matches(a, b, matches.counts, matches.effects, n_periods * matches.n_labels)


def _solver(prior: Prior, terms: Expansion) -> LinearMap:
    factor = terms.factor()
    curvature = (factor.T @ factor).tocsr()
    return prior.solver(curvature.dot, terms.diagonal())
