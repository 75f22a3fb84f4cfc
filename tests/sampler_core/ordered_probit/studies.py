"""Fitting a question in one call, and simulated panels to fit."""

import jax
import numpy as np

from sampler_core.mcmc.convergence import Lengths
from sampler_core.ordered_probit.learn import learn_question
from sampler_core.ordered_probit.ratings import Covariates, Scale
from sampler_core.ordered_probit.scores import infer
from sampler_core.ordered_probit.simulate import simulate_ratings

FIVE_POINTS = -1.5, -0.5, 0.5, 1.5


def fit(ratings, segments=None, draws=400):
    segments, device = segments or Covariates.none(), jax.devices()[0]
    learned = learn_question(
        ratings,
        segments,
        Scale.of(ratings.value),
        n_readers=ratings.reader.max() + 1,
        n_segments=segments.covariate.max(initial=-1) + 1,
        lengths=Lengths(4, 50, draws),
        device=device,
        seed=0,
    )
    return learned, infer(learned.shared, ratings, segments, device)


def panel(qualities=300, n_readers=12, n_each=3, cutpoints=FIVE_POINTS, seed=0):
    random = np.random.default_rng(seed)
    qualities = random.normal(size=qualities) if np.isscalar(qualities) else qualities
    leniencies, noises = random.normal(0, 0.5, n_readers), random.lognormal(-0.5, 0.2, n_readers)
    return simulate_ratings(qualities, leniencies, noises, cutpoints, n_each, random)


def error(found, truth):
    return np.sqrt(np.mean((found - truth) ** 2))


def plain_means(ratings):
    return np.bincount(ratings.case, ratings.value) / np.bincount(ratings.case)
