"""Studies drawn from the model itself, with the truth attached."""

from dataclasses import dataclass

import numpy as np

from sampler_core.axes import Float
from sampler_core.mcmc.variates import log_dirichlet
from sampler_core.plackett_luce.rankings import Omitted, Ranking


@dataclass(frozen=True)
class Study:
    """Simulated rankings, and the plausibilities that they came from."""

    cases: list[list[Ranking]]
    plausibility: Float[np.ndarray, "case label"]


def simulate_rankings(
    n_cases: int,
    n_labels: int,
    *,
    readers: tuple[int, int] = (3, 6),
    listed: tuple[int, int] = (1, 3),
    tie_chance: float = 0.2,
    omitted: Omitted = "below",
    prior_shape: float = 1.0,
    seed: int = 0,
) -> Study:
    """Draw each case's plausibilities from the prior, then its readers' rankings.

    `readers` bounds the readers of a case, and `listed` the labels in a ranking, ends included.
    A label is tied with the one before it with `tie_chance`. Under `below` readers list their
    best labels; under `unseen` they rank labels shown at random. Lengths and ties are drawn apart
    from the plausibilities, so `fit_rankings(unlisted="each")` is the exact posterior.
    """
    if not 1 <= listed[0] <= listed[1] or listed[0] > n_labels:
        raise ValueError(f"listed is {listed}; give the fewest and most of {n_labels} labels")
    random = np.random.default_rng(seed)
    strengths = log_dirichlet(random, np.full((n_cases, n_labels), float(prior_shape)))

    def rank(strengths: Float[np.ndarray, "label"]) -> Ranking:
        n = random.integers(listed[0], min(listed[1], n_labels) + 1)
        shown = np.arange(n_labels) if omitted == "below" else random.permutation(n_labels)[:n]
        arrivals = np.log(random.exponential(size=len(shown))) - strengths[shown]
        groups: list[list[int]] = []
        for label in shown[np.argsort(arrivals)[:n]].tolist():
            if not groups or random.random() >= tie_chance:
                groups.append([])
            groups[-1].append(label)
        return Ranking([sorted(group) for group in groups], omitted=omitted)

    n_readers = random.integers(readers[0], readers[1] + 1, size=n_cases)
    cases = [[rank(case) for _ in range(n)] for case, n in zip(strengths, n_readers, strict=True)]
    return Study(cases, np.exp(strengths))
