"""The ordered probit's priors, and its data and unknowns as a sweep holds them.

The last case, reader and covariate are padding, and the padding rows belong to them.
"""

from typing import NamedTuple, Self

import jax.numpy as jnp
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.segments import take
from sampler_core.mcmc.variates import normal_cdf

# The priors of equation 53: the standard deviation of the mean, the scales of the half-normal
# spreads, and the degrees of freedom and the centre of the readers' noises.
MEAN_SD, CASE_SCALE, EFFECT_SCALE, LENIENCY_SCALE = 3.0, 2.0, 1.0, 0.5
READER_FREEDOM, POOL_FREEDOM, USUAL_NOISE = 10, 4, 0.6
# A cutpoint's prior has this standard deviation, or half a step of the scale if that is less.
CUTPOINT_SD = 0.5
# A cutpoint that no latent value reaches.
FAR = 1e4
LEAST_MASS = 1e-35


class Facet(NamedTuple):
    """Covariates of which no case has two, such as systems. They share one spread."""

    covariate: Int[Array, "case"]
    value: Float[Array, "case"]  # 0 for a case that has none
    is_own: Bool[Array, "covariate"]
    covers_all: Bool[Array, ""]  # whether every case has one, with the value 1


class State(NamedTuple):
    """The unknowns of equation 52, but for the latent values, which each sweep draws afresh."""

    mean: Float[Array, ""]
    effects: Float[Array, "covariate"]
    deviations: Float[Array, "case"]  # from what its covariates lead one to expect
    leniencies: Float[Array, "reader"]
    precisions: Float[Array, "reader"]  # as multiples of the pool's
    pool_precision: Float[Array, ""]
    cutpoints: Float[Array, "cutpoint"]  # with -FAR before them, and FAR after
    case_spread: Float[Array, ""]
    leniency_spread: Float[Array, ""]
    facet_spreads: tuple[Float[Array, ""], ...]
    cutpoint_steps: Float[Array, "cutpoint"]  # the first is that of the pool's log precision
    leniency_steps: Float[Array, "reader"]
    precision_steps: Float[Array, "reader"]  # of its logarithm
    population_steps: Float[Array, "2"]  # of the mean, and of the cases' log spread
    age: Int[Array, ""]  # in sweeps
    # The ratings fix the latent axis only up to these, so they are taken out of every draw.
    origin: Float[Array, ""]
    unit: Float[Array, ""]
    pool_leniency: Float[Array, ""]


class Design(NamedTuple):
    """One question's ratings, padded, with the state that its chains start near."""

    case: Int[Array, "row"]
    reader: Int[Array, "row"]
    level: Int[Array, "row"]
    case_rows: Float[Array, "case"]  # how many ratings each has, and 0 for the padding
    # Whether they are all at one end of the scale. None unless nearly all cases' are.
    is_extreme: Bool[Array, "case"] | None
    reader_rows: Float[Array, "reader"]
    facets: tuple[Facet, ...]
    midpoints: Float[Array, "cutpoint"]  # the cutpoints' prior means
    cutpoint_sds: Float[Array, "cutpoint"]  # 0 for those that are fixed
    # Which move in even sweeps, and which in odd. The first stands for the pool's precision.
    cutpoint_turns: Bool[Array, "2 cutpoint"]
    # Weights that sum to 1, of the readers in the pool, and of the cutpoints by the ratings beside.
    pool: Float[Array, "reader"]
    cutpoint_weights: Float[Array, "cutpoint"]
    freedoms: Float[Array, "gamma"]  # of each chi-squared variate that a sweep draws
    start: State

    def qualities(self, state: State) -> Float[Array, "case"]:
        """Return where each case lies on the latent axis."""
        effects = (take(state.effects, facet.covariate) * facet.value for facet in self.facets)
        return sum(effects, state.mean + state.deviations)


class Tails(NamedTuple):
    """The standard normal's mass below each end of an interval, mirrored to lie mostly below 0."""

    low: Float[Array, "*n"]
    high: Float[Array, "*n"]

    @classmethod
    def of(cls, low: Float[Array, "*n"], high: Float[Array, "*n"]) -> Self:
        """Take the tails on the side where single precision keeps their digits."""
        return cls(normal_cdf(jnp.minimum(low, -high)), normal_cdf(jnp.minimum(high, -low)))

    @property
    def mass(self) -> Float[Array, "*n"]:
        """The chance of the interval, as in equation 54."""
        return jnp.maximum(self.high - self.low, LEAST_MASS)


def log_prior_of_pool(precision: Float[Array, ""]) -> Float[Array, ""]:
    """Return the log density of the pool's log precision."""
    return POOL_FREEDOM / 2 * (jnp.log(precision) - USUAL_NOISE**2 * precision)
