"""Simulated matches, for the demo, the tests and the benchmarks."""

import numpy as np

from sampler_core.axes import Float, Int
from sampler_core.rao_kupper.likelihood import chances
from sampler_core.rao_kupper.matches import Matches


def simulate_matches(
    strengths: Float[np.ndarray, "prompt label"],
    prompts: Int[np.ndarray, "row"],
    random: np.random.Generator,
    *,
    margin: float = 0.5,
    position: float = 0.0,
) -> Matches:
    """Play a random pair on each row's prompt, where the labels have that prompt's log strengths.

    `position` favours the side `a`. It is the one effect, unless it is 0.
    """
    n_rows, n_labels = len(prompts), strengths.shape[1]
    a = random.integers(n_labels, size=n_rows)
    b = (a + random.integers(1, n_labels, n_rows)) % n_labels
    win, loss = chances(strengths[prompts, a] - strengths[prompts, b] + position, np.array(margin))
    luck = random.random(n_rows)
    outcomes = (luck > win).astype(int) + (luck > 1 - loss)
    return Matches(a, b, np.eye(3)[outcomes], np.ones((n_rows, int(position != 0))), n_labels)
