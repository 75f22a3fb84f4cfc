"""A case that the Gibbs sweep would take too long over, by Hamiltonian Monte Carlo instead.

Such a case has large counts, or groups of labels that few rankings link. Its log posterior is
concave in the log strengths, so the normal at its mode tells which directions are free. These
cases are rare and come singly, so they are sampled on the CPU, in double precision.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy  # it loads `optimize` on first use, which most studies never need
from jax import Array

from sampler_core.axes import Float, Int
from sampler_core.mcmc.convergence import sample_posterior
from sampler_core.mcmc.devices import find_device
from sampler_core.mcmc.diagnostics import MIN_ESS, Diagnostics
from sampler_core.mcmc.hamiltonian import State, Watched, choose_kernel
from sampler_core.mcmc.padding import padded_length
from sampler_core.mcmc.programs import Program
from sampler_core.mcmc.segments import take
from sampler_core.plackett_luce.canonical import CanonicalCases
from sampler_core.plackett_luce.events import Choices, find_choices
from sampler_core.plackett_luce.options import Sampling

# The logarithms of the deadlines that a tie's chance is summed over: enough for one of 16 items.
_STEP, _MOST_TIED = 0.25, 16
_LOG_DEADLINES = np.arange(-24, 4.5, _STEP)
# The most terms in the energy, and in its Hessian.
_MOST_TERMS, _MOST_SECOND_TERMS = 2**21, 2**29
# Below this prior shape a posterior is too skewed for its normal to be of use.
_LEAST_SHAPE = 0.25
_STEPS, _MAX_MULTIPLE = (5, 15), 8


class Case(NamedTuple):
    """One case. Padding points to the last row of an axis, and items of shape 0 are padding."""

    item_shape: Float[Array, "item"]  # its prior shape plus its picks outside ties
    event_picks: Float[Array, "event"]
    alternative_event: Int[Array, "alternative"]
    alternative_item: Int[Array, "alternative"]
    link_event: Int[Array, "link"]
    link_tail: Int[Array, "link"]
    tie_event: Int[Array, "tie"]
    tie_repeats: Float[Array, "tie"]
    member_tie: Int[Array, "member"]
    member_item: Int[Array, "member"]


class CentredCase(NamedTuple):
    """A case, and the normal at its mode."""

    case: Case
    mode: Float[Array, "item"]
    least: Float[Array, ""]  # the energy there
    root: Float[Array, "item item"]  # of the covariance
    gradient: Float[Array, "item"]


def energy(logs: Float[Array, "item"], case: Case) -> Float[Array, ""]:
    """Return equation 17, minus the log density of the log strengths."""
    strengths, n = jnp.exp(logs), len(case.event_picks)
    sets = jax.ops.segment_sum(take(strengths, case.alternative_item), case.alternative_event, n)
    sets += jax.ops.segment_sum(take(sets, case.link_tail), case.link_event, n)
    sets = jnp.where(sets > 0, sets, 1)
    total = jnp.where(case.item_shape > 0, strengths - case.item_shape * logs, logs**2 / 2).sum()
    if len(case.member_tie):
        ratios = take(strengths, case.member_item) / take(sets, case.tie_event)[case.member_tie]
        in_time = jnp.log(-jnp.expm1(-ratios[:, None] * np.exp(_LOG_DEADLINES)[None]))
        terms = jax.ops.segment_sum(in_time, case.member_tie, len(case.tie_event))
        terms += (_LOG_DEADLINES - np.exp(_LOG_DEADLINES))[None]
        total -= case.tie_repeats @ jax.nn.logsumexp(terms, axis=1)
    return total + case.event_picks @ jnp.log(sets)


def evaluate(position: Float[Array, "item"], data: CentredCase) -> State:
    """Return by how much equation 17 exceeds the normal's energy, and the slope of that."""
    shift = data.root @ position
    value, slope = jax.value_and_grad(energy)(data.mode + shift, data.case)
    remainder = value - data.least - position @ position / 2
    return State(position, shift, remainder, slope @ data.root - position, jnp.ones(()))


def sample_stiff(
    cases: CanonicalCases,
    sampling: Sampling,
    guess: Float[np.ndarray, "item"],
    random: np.random.Generator,
) -> tuple[Float[np.ndarray, "draw item chain"], Diagnostics] | None:
    """Return one case's log shares, if it is within reach and converges. `guess` is their mean."""
    choices, shapes = find_choices(cases, sampling.reliability), sampling.prior_shapes(cases)
    n, lengths = len(shapes), sampling.lengths._replace(max_multiple=_MAX_MULTIPLE)
    terms = len(choices.alternative_item) + len(_LOG_DEADLINES) * len(choices.tied_item)
    if (
        max(terms, n**2) > _MOST_TERMS
        or n * terms > _MOST_SECOND_TERMS
        or np.bincount(choices.tied_event).max(initial=0) > _MOST_TIED
        or shapes.min() < _LEAST_SHAPE
        or lengths.chains * lengths.draws * _MAX_MULTIPLE <= 2 * MIN_ESS
    ):
        return None
    data = _centre(_pad(choices, shapes), np.log(np.maximum(guess, 1e-12) * shapes.sum()))

    def log_shares(watched: Watched) -> Float[np.ndarray, "draw item chain"]:
        logs = watched.shift[:, :n] + np.asarray(data.mode)[:n, None]
        return np.asarray(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True), np.float32)

    kernel = choose_kernel(evaluate, _STEPS, data, random, lengths.chains)
    draws, diagnostics = sample_posterior(kernel, data, random, lengths, log_shares, n)
    return (np.moveaxis(draws, -1, 0), diagnostics) if diagnostics.converged.all() else None


@Program
def _expand(logs: Float[Array, "item"], case: Case) -> tuple[Array, Array, Array]:
    """Return the energy, its gradient and its Hessian."""
    (value, gradient), along = jax.linearize(lambda at: jax.value_and_grad(energy)(at, case), logs)
    return value, gradient, jax.lax.map(along, jnp.eye(len(logs)))[1]


def _centre(case: Case, guess: Float[np.ndarray, "_"]) -> CentredCase:
    """Find the mode. The sampler is exact wherever the search stops."""
    with jax.enable_x64(True), jax.default_device(cpu := find_device("cpu")):
        expand = lru_cache(1)(lambda logs: jax.device_get(_expand(np.array(logs), case)))
        mode = scipy.optimize.minimize(
            lambda logs: expand(tuple(logs))[:2],
            np.pad(guess, (0, len(case.item_shape) - len(guess))),
            method="trust-exact",
            jac=True,
            hess=lambda logs: expand(tuple(logs))[2],
            options={"gtol": 0.03, "maxiter": 50, "initial_trust_radius": 10},
        )
        sizes, axes = np.linalg.eigh(mode.hess)
        root = axes / np.sqrt(np.maximum(sizes, 1e-3))
        arrays = case, mode.x, np.float64(mode.fun), root, -mode.jac @ root
        return CentredCase(*jax.device_put(arrays, cpu))


def _pad(choices: Choices, shapes: Float[np.ndarray, "item"]) -> Case:
    """Round each axis up, so that little is compiled. The numbers keep their precision."""

    def rows(values: np.ndarray, least: int) -> int:
        return padded_length(len(values), least) * bool(len(values))

    def padded(values: np.ndarray, least: int, padding: int = 0) -> Any:  # noqa: ANN401
        return np.pad(values, (0, rows(values, least) - len(values)), constant_values=padding)

    ties, member_tie = np.unique(choices.tied_event, return_inverse=True)
    repeats, last = choices.event_repeats, rows(choices.event_repeats, 16) - 1
    tied = np.bincount(choices.tied_item, repeats[choices.tied_event], len(shapes))
    return Case(
        padded(shapes + (choices.item_picks - tied), 16),
        padded(repeats * choices.event_is_pick, 16),
        *(padded(choices.alternative_event, 64, last), padded(choices.alternative_item, 64)),
        *(padded(choices.link_event, 16, last), padded(choices.link_tail, 16)),
        *(padded(ties, 8), padded(repeats[ties], 8)),
        *(padded(member_tie, 16, rows(ties, 8) - 1), padded(choices.tied_item, 16)),
    )
