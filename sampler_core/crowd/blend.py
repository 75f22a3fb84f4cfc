"""Averaging the fits with the vote, by weights that the answers set and gold corrects."""

from itertools import product
from typing import NamedTuple, Self

import numpy as np
import scipy

from sampler_core.axes import Float, Int
from sampler_core.crowd.answers import Answers, Candidates
from sampler_core.crowd.fits import Fits
from sampler_core.plackett_luce.checks import REST

# Where readers err together, the vote has this weight. Within the rest, the confusions have the
# first of these, or the second if the answers need them.
_VOTE_WEIGHT, _CONFUSIONS_WEIGHTS = 0.45, (1 / 2, 2 / 3)
# The answers can't show a mistake that most readers share, so some doubt always remains.
_LEAST_DOUBT = 1 / 3
# Once so much of the vote goes to labels that are mostly mistaken, it must earn its weight at odds.
_MISTAKEN_SHARE, _LOG_ODDS_AGAINST = 0.05, 8.0
# A label with less than so many cases' worth of the vote can look mistaken by chance.
_LEAST_VOTES = 15
# No temperature could mend a chance near 0, so each degree above 1 first spreads this much evenly.
_FLOOR = 0.05
# Gold chooses among these. Its prior is normal around the weights that the answers set.
_GRID = np.array([*product(np.linspace(0, 1, 5), np.linspace(0, 0.8, 5), np.linspace(-1, 2, 25))])
_PRIOR_SD = np.array([0.3, 0.25, 0.2])
# A gold label counts as at least this likely, as some gold is itself wrong.
_LEAST_CHANCE = 1e-4


class Blend(NamedTuple):
    """The weights of equation 30. A temperature above 1 makes the chances less sure."""

    confusions: float  # among the two fits
    vote: float
    temperature: float

    @property
    def for_readers(self) -> Self:
        """The blend that predicts readers. Gold may show that they err, but they still agree."""
        return self._replace(temperature=1.0)

    def of_fits(self, members: Float[np.ndarray, "3 candidate"]) -> Float[np.ndarray, "candidate"]:
        """Leave out the vote, which flatters a weak reader and inflates a rare label."""
        return np.asarray([1 - self.confusions, self.confusions] @ members[:2])

    def apply(
        self, members: Float[np.ndarray, "3 candidate"], candidates: Candidates
    ) -> Float[np.ndarray, "candidate"]:
        """Return the chance that each candidate is the true label."""
        mean = (1 - self.vote) * self.of_fits(members) + self.vote * members[2]
        evenly = candidates.normalised(1.0 * candidates.may_be_true)
        mean += _FLOOR * max(self.temperature - 1, 0) * evenly
        return candidates.normalised(mean ** (1 / self.temperature))


def choose_blend(fits: Fits, answers: Answers, log_odds_of_hard_cases: float) -> Blend:
    """Trust the skills alone only as far as they explain the answers (equation 31).

    The vote counts every mistake toward a rare label, so a study of one needs clear evidence.
    """
    vote = answers.vote()
    shares = answers.by_label(vote) / max(vote.sum(), 1)
    p = np.array([1 - fits.p_confusions, fits.p_confusions])
    rates = p @ fits.base_rates
    is_mistaken = (rates < shares / 2) & (shares * vote.sum() >= _LEAST_VOTES)
    rarity = min(shares[is_mistaken].sum() / _MISTAKEN_SHARE, 1) * answers.is_dense
    doubt = scipy.special.expit(log_odds_of_hard_cases - _LOG_ODDS_AGAINST * rarity)
    doubt = max(doubt, max(_LEAST_DOUBT, fits.p_confusions) * (1 - rarity))
    confusions = (1 - doubt) * fits.p_confusions + doubt * (p @ _CONFUSIONS_WEIGHTS)
    return Blend(float(confusions), float(doubt * _VOTE_WEIGHT), 1.0)


def calibrate(
    blend: Blend,
    members: Float[np.ndarray, "3 candidate"],
    candidates: Candidates,
    gold: Int[np.ndarray, "case"],
) -> tuple[Blend, Float[np.ndarray, "candidate"]]:
    """Correct a blend on cases whose chances were found without their gold.

    Also return each case's chances under the blend that the other cases give.
    """
    is_gold = (candidates.label == gold[candidates.case]) & (candidates.label != REST)
    tried = [Blend(weight, vote, np.exp(log)) for weight, vote, log in _GRID]
    chances = np.array([point.apply(members, candidates) for point in tried])
    of_gold = np.zeros((len(tried), len(gold)))
    of_gold[:, candidates.case[is_gold]] = chances[:, is_gold]
    logs = np.log(_LEAST_CHANCE + of_gold)
    prior = -(((_GRID - [blend.confusions, blend.vote, 0]) / _PRIOR_SD) ** 2).sum(axis=1) / 2
    posterior = prior + logs.sum(axis=1)

    weight, vote, log = scipy.special.softmax(posterior) @ _GRID
    without = scipy.special.softmax(posterior[:, None] - logs, axis=0)[:, candidates.case]
    return Blend(weight, vote, np.exp(log)), (without * chances).sum(axis=0)
