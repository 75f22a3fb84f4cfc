"""The two fits of a study together, and what each says of the true labels."""

from typing import NamedTuple

import jax
import numpy as np

from sampler_core.axes import Float
from sampler_core.crowd.answers import Answers
from sampler_core.crowd.confusions import Confusions, fit_confusions
from sampler_core.crowd.one_sided import hear_silence
from sampler_core.crowd.skills import Skills, fit_skills


class Fits(NamedTuple):
    """Among many labels there are only the skills."""

    skills: Skills
    confusions: Confusions | None
    p_confusions: float = 0.0  # the chance that the answers need them

    @property
    def base_rates(self) -> Float[np.ndarray, "fit label"]:
        """Those of the skills, and of the confusions."""
        return np.array([self.skills.base_rates, (self.confusions or self.skills).base_rates])

    def chances(self, answers: Answers) -> Float[np.ndarray, "fit candidate"]:
        """Return each fit's chances of the true labels."""
        by_skills = answers.candidates.chances(
            self.skills.evidence(answers), self.skills.base_rates
        )
        if not self.confusions:
            return np.array([by_skills, by_skills])
        evidence = self.confusions.evidence(answers, self.skills)
        return np.array(
            [by_skills, answers.candidates.chances(evidence, self.confusions.base_rates)]
        )


def fit_study(answers: Answers, n_readers: int, device: jax.Device) -> Fits:
    """Fit the skills, and among few labels the confusions."""
    skills = hear_silence(fit_skills(answers, n_readers, device), answers)
    if not answers.is_dense:
        return Fits(skills, None)
    confusions, log_odds = fit_confusions(answers, skills, device)
    return Fits(skills, confusions, float(1 + np.tanh(log_odds / 2)) / 2)
