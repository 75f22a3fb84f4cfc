"""All that is fitted before a board is sampled: the judges' worth, the prior and the drift."""

from dataclasses import dataclass, replace

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.checks import Check
from sampler_core.rao_kupper.checks import check_chances
from sampler_core.rao_kupper.drift import Calendar, Drift, learn_drift
from sampler_core.rao_kupper.judges.weigh import Judges, weigh_judges
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.mode import climb, learn_spread
from sampler_core.rao_kupper.priors import NormalPrior
from sampler_core.rao_kupper.trusted import Ratings, guided_prior


@dataclass(frozen=True)
class Learned:
    """The matches as they count, and the posterior's mode."""

    matches: Matches  # each row times its worth, and with the offset that drift gives it
    judges: Judges
    spread: float  # of the log strengths
    prior: NormalPrior
    mode: Float[np.ndarray, "parameter"]
    drift: Drift | None

    @property
    def ratings(self) -> Ratings:
        """Each label's present log strength, roughly."""
        means, variances = Ratings.at(self.mode, self.matches, self.spread)
        if drift := self.drift:
            variances = drift.present_variances(self.matches)
        return Ratings(means, variances)

    def check(self, prompts: Int[np.ndarray, "row"], random: np.random.Generator) -> list[Check]:
        """Check the chances of matches that are hidden from the fit."""
        a, b, n = self.matches.a, self.matches.b, self.matches.n_labels
        pairings = (np.minimum(a, b) * n + np.maximum(a, b)) * np.sign(b - a)
        if drift := self.drift:
            timed = drift.in_periods(self.matches)
            return check_chances(timed, pairings, prompts, drift.prior, drift.mode, random)
        return check_chances(self.matches, pairings, prompts, self.prior, self.mode, random)


def learn(
    matches: Matches,
    readers: Int[np.ndarray, "row"],
    is_trusted: Bool[np.ndarray, "row"],
    calendar: Calendar | None,
) -> Learned:
    """Learn from the trusted rows. The others only shape the prior."""
    own = _learn_from(is_trusted, matches, readers, calendar)
    if is_trusted.all():
        return own
    others = _learn_from(~is_trusted, matches, readers, calendar)
    guide = others.ratings
    guide = guide._replace(variances=guide.variances + others.judges.taste_variances)
    prior = guided_prior(own.prior, own.ratings, guide)
    return _fitted(own.matches, own.judges, own.spread, prior, own.mode, calendar, is_guided=True)


def _learn_from(
    rows: Bool[np.ndarray, "row"],
    matches: Matches,
    readers: Int[np.ndarray, "row"],
    calendar: Calendar | None,
) -> Learned:
    weighted = matches.weighted(rows)
    spread, mode = learn_spread(weighted)
    judged, start = matches, mode
    # A judge who was there when a label was strong is not partial to it.
    plain, has_judges = NormalPrior.plain(matches, spread), readers.max() >= 0
    if calendar and has_judges and (drift := learn_drift(weighted, calendar, plain, mode)):
        judged, start = replace(matches, offsets=drift.offsets(matches)), drift.now
    judges = weigh_judges(judged, readers, rows, spread, start)
    if (judges.worth != rows).any():
        spread, mode = learn_spread(weighted := matches.weighted(judges.worth), mode)
    return _fitted(weighted, judges, spread, NormalPrior.plain(matches, spread), mode, calendar)


def _fitted(
    matches: Matches,
    judges: Judges,
    spread: float,
    prior: NormalPrior,
    start: Float[np.ndarray, "parameter"],
    calendar: Calendar | None,
    *,
    is_guided: bool = False,  # the prior is of the present alone
) -> Learned:
    matches = replace(matches, offsets=np.zeros(1))
    mode = climb(matches, prior, start)
    if drift := calendar and learn_drift(matches, calendar, prior, mode):
        drift = drift if is_guided else drift.loosened(matches)
        matches, prior = replace(matches, offsets=drift.offsets(matches)), drift.prior.now
        mode = climb(matches, prior, drift.now)
    return Learned(matches, judges, spread, prior, mode, drift)
