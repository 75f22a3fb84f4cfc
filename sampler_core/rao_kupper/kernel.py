"""The energy of the matches' posterior, for Hamiltonian Monte Carlo about its mode.

Everything is a difference from the mode, so single precision serves for a billion matches.
"""

from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Float, Int
from sampler_core.mcmc.hamiltonian import State
from sampler_core.mcmc.padding import pad, padded_length
from sampler_core.mcmc.segments import sum_by, take
from sampler_core.rao_kupper.likelihood import Expansion
from sampler_core.rao_kupper.matches import Matches
from sampler_core.rao_kupper.mode import Mode


class CentredMatches(NamedTuple):
    """The terms of the likelihood at the mode. Padding has no weight."""

    a: Int[Array, "row"]
    b: Int[Array, "row"]
    effects: Float[Array, "effect row"]
    weights: Float[Array, "2 row"]
    rare: Float[Array, "2 row"]  # the smaller of a side's chances to win and not to
    signs: Float[Array, "2 row"]  # -1 if that is the chance to win
    x: Float[Array, ""]
    pull: Float[Array, ""]
    n_ties: Float[Array, ""]
    margin_curvature: Float[Array, ""]
    gradient: Float[Array, "parameter"]  # in the chain's coordinates
    # From those to the parameters. Any padding stands between the labels and the effects.
    root: Float[Array, "parameter parameter"]

    @classmethod
    def of(cls, matches: Matches, mode: Mode, root: Float[np.ndarray, "_ _"]) -> Self:
        """Pad the matches and their mode to one of a few shapes, so that little is compiled."""
        n, terms = matches.n_labels, Expansion(matches, mode.parameters)
        size, n_rows = padded_length(len(root), 64, 8), padded_length(len(matches), 1024, 4)
        padded_root = np.zeros((size, size), np.float32)
        padded_root[np.r_[:n, n - len(root) : 0], : len(root)] = root
        rare = np.minimum(terms.misses, 1 - terms.misses)
        signs = np.where(terms.misses > 0.5, -1.0, 1.0)
        of_rows = matches.a, matches.b, matches.effects.T, terms.weights, rare, signs
        arrays: list[Any] = [pad(values.T, n_rows).T for values in of_rows]
        arrays += map(np.float32, [terms.x, terms.pull, terms.n_ties, terms.margin_curvature])
        return cls._make([*arrays, pad(mode.gradient.astype(root.dtype) @ root, size), padded_root])


def excess(q: Float[Array, "*n"], h: Float[Array, "*n"]) -> tuple[Array, Array]:
    """Return equation 43, a softplus less its tangent, and its derivative in `h`."""
    growth = q * jnp.expm1(h)
    return jnp.log1p(growth) - q * h, (1 - q) * growth / (1 + growth)


def evaluate(position: Float[Array, "parameter"], data: CentredMatches) -> State:
    """Return equation 44, by which the posterior's energy exceeds the normal's, and its slope."""
    shift = jnp.matmul(data.root, position, precision="highest")
    first_effect, dx = len(shift) - len(data.effects) - 1, shift[-1]
    leads = take(shift, data.a) - take(shift, data.b)
    leads += (data.effects * shift[first_effect:-1, None]).sum(axis=0)
    sides = jnp.stack([-leads, leads])

    # The margin's softplus is its tangent and a bend. Either chance gives the same excess.
    def bend_at(x: Array) -> tuple[Array, Array]:
        sign = jnp.where(x > 0, -1.0, 1.0)
        value, slope = excess(jax.nn.sigmoid(sign * x), sign * dx)
        return value, sign * slope

    tangent = jax.nn.sigmoid(data.x)
    (bend, d_bend), (ties, d_ties) = bend_at(data.x), bend_at(data.x - jnp.log(2))
    linear, variance = sides + tangent * dx, data.rare * (1 - data.rare)
    terms, d_terms = excess(data.rare, data.signs * (linear + bend))
    d_terms *= data.weights * data.signs
    d_linear = d_terms - data.weights * variance * linear

    remainder = jnp.sum(data.weights * (terms - variance * linear**2 / 2))
    remainder += data.pull * bend - data.n_ties * ties - data.margin_curvature * dx**2 / 2
    d_x = tangent * d_linear.sum() + (d_terms.sum() + data.pull) * d_bend
    d_x -= data.n_ties * d_ties + data.margin_curvature * dx
    d_leads = d_linear[1] - d_linear[0]
    d_labels = sum_by(data.a, d_leads, first_effect) - sum_by(data.b, d_leads, first_effect)
    d_shift = jnp.concatenate([d_labels, (data.effects * d_leads[None]).sum(axis=1), d_x[None]])
    slope = jnp.matmul(d_shift, data.root, precision="highest") - data.gradient
    return State(
        position, shift, remainder - jnp.sum(data.gradient * position), slope, jnp.ones(())
    )
