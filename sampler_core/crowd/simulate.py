"""Votes by honest and dishonest readers, with the truth attached. They follow no model of ours."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from sampler_core.axes import Int

# An honest reader's accuracy, or one who answers at random, always 0, or one past the truth.
Habit = float | Literal["guessing", "constant", "contrary"]


class Votes(NamedTuple):
    """One row for each vote, and each case's true label."""

    case: Int[np.ndarray, "vote"]
    reader: Int[np.ndarray, "vote"]
    label: Int[np.ndarray, "vote"]
    truth: Int[np.ndarray, "case"]


def simulate_votes(
    habits: Sequence[Habit], n_labels: int, *, answers: int, readers_a_case: int, seed: int = 0
) -> Votes:
    """Give each reader so many cases. The readers must divide into groups of `readers_a_case`."""
    if len(habits) % readers_a_case:
        raise ValueError(f"{len(habits)} readers don't divide into groups of {readers_a_case}")
    random = np.random.default_rng(seed)
    reader = np.concatenate([random.permutation(len(habits)) for _ in range(answers)])
    case = np.arange(len(reader)) // readers_a_case
    truth = random.integers(n_labels, size=case[-1] + 1)

    kind = np.array([str(habit) for habit in habits])[reader]
    accuracy = np.array([0.9 if isinstance(habit, str) else habit for habit in habits])[reader]
    errors = random.integers(1, n_labels, len(case)) * (random.random(len(case)) >= accuracy)
    label = np.select(
        [kind == "guessing", kind == "constant"],
        [random.integers(n_labels, size=len(case)), 0],
        (truth[case] + errors + (kind == "contrary")) % n_labels,
    )
    return Votes(case, reader, label, truth)
