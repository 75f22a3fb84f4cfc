"""The options of the rankings' samplers, and their limits."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from sampler_core.axes import Float
from sampler_core.mcmc.convergence import Lengths
from sampler_core.mcmc.devices import DeviceChoice
from sampler_core.mcmc.diagnostics import MIN_DRAWS
from sampler_core.plackett_luce.canonical import CanonicalCases

Unlisted = Literal["pooled", "each", "none"]

MIN_PRIOR_SHAPE = 0.01


@dataclass(frozen=True)
class Sampling:
    """The options of `fit_rankings`, checked."""

    reliability: int
    unlisted: Unlisted
    prior_shape: float
    seed: int
    chains: int
    warmup: int
    draws: int
    keep_draws: int
    device: DeviceChoice

    def __post_init__(self) -> None:
        least = {"reliability": 1, "seed": 0, "chains": 1, "warmup": 0, "keep_draws": 0}
        for name, bound in (least | {"draws": MIN_DRAWS}).items():
            if not isinstance(value := getattr(self, name), int | np.integer) or value < bound:
                raise ValueError(f"{name} is {value!r}; it must be a whole number from {bound}")
        if not MIN_PRIOR_SHAPE <= self.prior_shape < np.inf:
            raise ValueError(f"prior_shape is {self.prior_shape}; the least is {MIN_PRIOR_SHAPE}")
        if self.unlisted not in get_args(Unlisted):
            raise ValueError(f"unlisted is {self.unlisted!r}; use 'pooled', 'each' or 'none'")

    @property
    def lengths(self) -> Lengths:
        """How much a case is sampled at first."""
        return Lengths(self.chains, self.warmup, self.draws)

    @property
    def split_shape(self) -> float:
        """The d of equation 14."""
        return self.prior_shape if self.unlisted == "each" else 1.0

    def prior_shapes(self, cases: CanonicalCases) -> Float[np.ndarray, "item"]:
        """Return the prior shapes of the cases' items, end to end."""
        if cases.shapes is not None:
            return cases.shapes
        shapes = np.full(cases.n_items.sum(), float(self.prior_shape))
        if self.unlisted == "each":
            shapes[np.cumsum(cases.n_items) - 1] *= np.maximum(cases.n_unlisted, 1)
        return shapes
