"""The interface of the dermatology study's sampler, over Plausibly's kernel."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from sampler_core.axes import Float
from sampler_core.mcmc.chains import run_chains
from sampler_core.mcmc.packing import bucket_for, cut_pack
from sampler_core.mcmc.positives import Log
from sampler_core.plackett_luce.canonical import CanonicalCases, canonicalise
from sampler_core.plackett_luce.events import find_choices
from sampler_core.plackett_luce.fit import check_sizes
from sampler_core.plackett_luce.kernel import gibbs
from sampler_core.plackett_luce.packing import AXES, USUAL, measure, pack_cases
from sampler_core.plackett_luce.rankings import Ranking, as_columns

# For each reader, the groups of tied classes from best to worst.
_Selectors = Sequence[Sequence[Sequence[int]]]

_JIT_STRATEGIES = ("jit_per_reader", "jit_per_iteration", "no_jit")
_WARMUP = 100
_TINY = float(np.finfo(np.float32).tiny)


class GibbsSamplerPlackettLuce:
    """Draws the strengths of one case's classes. Divide a draw by its sum for plausibilities.

    Draws come after a warm-up, and are the same for every `jit_strategy`.
    """

    def __init__(self, jit_strategy: str) -> None:
        if jit_strategy not in _JIT_STRATEGIES:
            raise ValueError(f"jit_strategy is {jit_strategy!r}; use one of {_JIT_STRATEGIES}")
        self.jit_strategy = jit_strategy

    def sample(
        self,
        key: Array,
        selectors: _Selectors,
        shape_lam: ArrayLike,
        rate_lam: ArrayLike,
        num_iterations: int = 100,
    ) -> Float[Array, "iteration class"]:
        """Return positive draws, under a Gamma prior for each class."""
        shapes, rates = np.broadcast_arrays(np.array(shape_lam, float), np.array(rate_lam, float))
        case, ranked, unranked = _read(selectors, len(shapes))
        classes = ranked + unranked
        draws = np.empty((num_iterations, len(classes)))
        draws[:, classes] = _draw(
            _generator(key), case, shapes[classes], rates[classes], num_iterations
        )
        return jnp.asarray(np.maximum(draws, _TINY))

    def sample_from_ranked_classes(
        self,
        key: Array,
        selectors: _Selectors,
        shape_lam_i: float,
        rate_lam_i: float,
        num_classes: int,
        num_iterations: int = 100,
        represent_unranked_classes: bool = True,
        normalize_unranked_equally: bool = False,
    ) -> Float[Array, "iteration class"]:
        """Return positive draws, with one prior for all the unranked classes.

        They split their strength equally, or else by Dirichlet(1), which needs a shape of 1.
        Without `represent_unranked_classes` they are outside the model, and their draws are 0.
        """
        if not normalize_unranked_equally and shape_lam_i != 1:
            raise ValueError(
                f"shape_lam_i is {shape_lam_i}; use 1, or set normalize_unranked_equally"
            )
        random = _generator(key)
        case, ranked, unranked = _read(selectors, num_classes)
        pooled = unranked if represent_unranked_classes else []
        ones = np.ones(len(ranked) + bool(pooled))
        items = _draw(random, case, ones * shape_lam_i, ones * rate_lam_i, num_iterations)

        split = np.ones((num_iterations, len(pooled)))
        if not normalize_unranked_equally:
            split = random.exponential(size=split.shape)
        pool = items[:, len(ranked) :].sum(axis=1, keepdims=True)
        modelled = np.hstack([items[:, : len(ranked)], pool * split / split.sum(axis=1)[:, None]])
        draws = np.zeros((num_iterations, num_classes))
        draws[:, ranked + pooled] = np.maximum(modelled, _TINY)
        return jnp.asarray(draws)


def _generator(key: Array) -> np.random.Generator:
    return np.random.default_rng(np.asarray(jax.random.key_data(key)))


def _read(selectors: _Selectors, n_classes: int) -> tuple[CanonicalCases, list[int], list[int]]:
    """Return the canonical case, the ranked classes in its order, and the unranked ones."""
    rankings = [Ranking([np.asarray(tie).tolist() for tie in reader]) for reader in selectors]
    study = canonicalise(as_columns([rankings]), 1, n_classes, with_unlisted=True)
    ranked = study.label.tolist()
    return study.distinct, ranked, sorted(set(range(n_classes)).difference(ranked))


def _draw(
    random: np.random.Generator,
    case: CanonicalCases,
    shapes: Float[np.ndarray, "item"],
    rates: Float[np.ndarray, "item"],
    n: int,
) -> Float[np.ndarray, "draw item"]:
    """Draw strengths."""
    if not np.all((shapes > 0) & (rates > 0) & np.isfinite(shapes + rates)):
        raise ValueError("every shape and rate of the prior must be positive and finite")
    if not (len(shapes) and n):
        return np.empty((n, len(shapes)))
    # Each further class is an item here, as if it were listed.
    case = case._replace(n_listed=np.array([len(shapes)]), n_unlisted=np.array([0]))
    check_sizes(sizes := measure(case, 1))
    whole = pack_cases(find_choices(case, 1), shapes, rates)
    pack = cut_pack(whole, AXES, 0 * sizes[0], sizes[0], bucket_for(sizes[0], USUAL))
    draws = run_chains(gibbs(Log, 1), pack, random, sweeps=_WARMUP + n, keep=n).draws
    log_shares = draws.log_shares[:, : len(shapes), 0]
    # The total is independent of the shares. Its floor leaves them room in float32.
    totals = np.maximum(random.gamma(shapes.sum(), size=(n, 1)), _TINY**0.5)
    return np.asarray(np.exp(log_shares, dtype=np.float64) * totals / rates)
