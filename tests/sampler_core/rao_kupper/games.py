import numpy as np

from sampler_core.rao_kupper.matches import Matches


def matches_of(a, b, counts, effects=None):
    effects = np.zeros((len(a), 0)) if effects is None else effects
    return Matches(np.array(a), np.array(b), np.array(counts, float), effects, np.max([a, b]) + 1)
