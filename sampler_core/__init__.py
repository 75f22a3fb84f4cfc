"""Plausibly's mathematics: arrays in, arrays out. Only `__all__` and `compat` are public."""

from sampler_core.checks import Check
from sampler_core.crowd.rankings import LearnedLabels, learn_rankings
from sampler_core.mcmc.diagnostics import Diagnostics, diagnose, mcse
from sampler_core.naive_bayes.corpus import Corpus, CorpusTooLargeError
from sampler_core.naive_bayes.fit import DocumentLabels, fit_documents
from sampler_core.plackett_luce.events import CaseTooLargeError
from sampler_core.plackett_luce.rankings import Posterior, Ranking, fit_rankings, inverse_rank
from sampler_core.plackett_luce.simulate import Study, simulate_rankings

__all__ = [
    "CaseTooLargeError",
    "Check",
    "Corpus",
    "CorpusTooLargeError",
    "Diagnostics",
    "DocumentLabels",
    "LearnedLabels",
    "Posterior",
    "Ranking",
    "Study",
    "diagnose",
    "fit_documents",
    "fit_rankings",
    "inverse_rank",
    "learn_rankings",
    "mcse",
    "simulate_rankings",
]
