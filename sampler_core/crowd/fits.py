"""The two fits of a study together, and what they and the vote say of the true labels."""

from typing import NamedTuple

import jax
import numpy as np
import scipy

from sampler_core.axes import Float
from sampler_core.crowd.answers import Answers
from sampler_core.crowd.confusions import Confusions, fit_confusions
from sampler_core.crowd.skills import Skills, fit_skills


class Fits(NamedTuple):
    """A study's two fits. Among many labels there are only the skills."""

    skills: Skills
    confusions: Confusions | None
    p_confusions: float = 0.0  # the chance that the answers need them

    @property
    def base_rates(self) -> Float[np.ndarray, "fit label"]:
        """The base rates by the skills, and by the confusions."""
        return np.array([self.skills.base_rates, (self.confusions or self.skills).base_rates])

    def members(self, answers: Answers) -> Float[np.ndarray, "3 candidate"]:
        """Return what is blended: the chances by the skills, by the confusions and by the vote."""
        skilled = self.skills.chances(answers)
        confused = self.confusions.chances(answers, self.skills) if self.confusions else skilled
        return np.array([skilled, confused, answers.vote()])


def fit_study(answers: Answers, device: jax.Device) -> Fits:
    """Fit the skills, and among few labels the confusions."""
    skills = fit_skills(answers, device)
    if not answers.is_dense:
        return Fits(skills, None)
    confusions, log_odds = fit_confusions(answers, skills, device)
    return Fits(skills, confusions, float(scipy.special.expit(log_odds)))
