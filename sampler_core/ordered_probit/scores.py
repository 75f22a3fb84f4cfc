"""Each case's score, by quadrature under every draw of the shared parameters."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Float, Int
from sampler_core.mcmc.packing import bucket_for, fill_packs
from sampler_core.mcmc.padding import pad
from sampler_core.mcmc.programs import Program
from sampler_core.mcmc.segments import sum_by, take
from sampler_core.mcmc.threads import every_core
from sampler_core.ordered_probit.model import FAR, Tails
from sampler_core.ordered_probit.parameters import DRAWS, SharedDraws, between_batches
from sampler_core.ordered_probit.ratings import Covariates, Ratings

INTERVAL = 0.05, 0.95
# A score is near enough within this share of the scale, which from 1 to 5 is half a point.
NEAR = 1 / 8
# The cases and the ratings of a pack, on a CPU and on other devices, under the fewest draws.
_PACKS = (512, 2048), (8192, 32_768)
# A draw has so many nodes, out to ten widths on either side. Each draw's are shifted a little.
_NODES = 12
# The nodes close in on a posterior in so many steps, each under so many draws.
_ZOOMS, _ZOOM_DRAWS = 4, 4


class Pack(NamedTuple):
    """Some cases, padded. A rating is `low < quality * root < high` but for a normal error."""

    case: Int[Array, "row"]
    weight: Float[Array, "row"]
    low: Float[Array, "draw row"]
    high: Float[Array, "draw row"]
    root: Float[Array, "draw row"]
    expected: Float[Array, "draw case"]
    spread: Float[Array, "draw"]


class Nodes(NamedTuple):
    """Weighted places on the latent axis. The weights of one draw and case sum to 1."""

    qualities: Float[Array, "draw case node"]
    weights: Float[Array, "draw case node"]


class Scores(NamedTuple):
    """The posterior of the mean rating that the pool would give each case."""

    score: Float[np.ndarray, "case"]
    low: Float[np.ndarray, "case"]
    high: Float[np.ndarray, "case"]
    p_near: Float[np.ndarray, "case"]  # that it is `NEAR` to `score`
    p_high: Float[np.ndarray, "case"]  # that it is in the upper half of the scale
    drift: Float[np.ndarray, "case"]  # the part of its variance that lies between batches of draws
    shared_sd: Float[np.ndarray, "case"]  # over the draws, of its mean under each
    probabilities: Float[np.ndarray, "case level"]  # with no levels if the scale is continuous


def infer(
    shared: SharedDraws,
    ratings: Ratings,
    segments: Covariates,
    device: jax.Device,
    progress: Callable[[float], object] = lambda _: None,
) -> Scores:
    """Return the scores of some cases, whether or not they were learned from."""
    n_cases = ratings.case.max() + 1
    covariates = segments.and_last(len(shared.effects) - 1, shared.proxy.predict(ratings, n_cases))
    return score_cases(shared, ratings, shared.expected(covariates, n_cases), device, progress)


def score_cases(
    shared: SharedDraws,
    ratings: Ratings,
    expected: Float[np.ndarray, "case draw"],
    device: jax.Device,
    progress: Callable[[float], object] = lambda _: None,
) -> Scores:
    """Return the scores of equation 62, for cases that were `expected` so before their ratings."""
    curves = jax.device_put(shared.curves, device)

    def score(n_and_pack: tuple[int, Callable[[], Pack]]) -> Float[np.ndarray, "case column"]:
        n, pack = n_and_pack[0], n_and_pack[1]()
        found = _summarise(find_nodes(pack), *curves)
        progress(n)
        return np.asarray(found, float)[:n]

    with every_core() as threads:
        found = np.vstack([*threads.map(score, packs(shared, ratings, expected, device))])
    # Rounding must not take a number off the scale.
    found = found.clip(0, 1)
    on_scale = shared.scale.points[0] + shared.scale.span * found[:, [6, 0, 1]].T
    above = found[:, 7:]
    probabilities = np.diff(-above, prepend=-1, append=0).clip(0) if above.size else above
    return Scores._make(
        [*on_scale, *found[:, 2:5].T, shared.scale.span * found[:, 5], probabilities]
    )


def packs(
    shared: SharedDraws,
    ratings: Ratings,
    expected: Float[np.ndarray, "case draw"],
    device: Any,  # noqa: ANN401
) -> Iterator[tuple[int, Callable[[], Pack]]]:
    """Yield the number of cases in each pack, and a function that puts it on the device.

    Like ratings share a row, so a case's anonymous ones take few.
    """
    ratings = ratings.take(shared.is_heard[ratings.reader] & ratings.is_trusted)
    n_readers = len(shared.pool)
    shape = len(expected), n_readers, len(shared.scale.points)
    places = ratings.case, ratings.reader % n_readers, shared.scale.levels(ratings.value)
    cells, rows = np.unique(np.ravel_multi_index(places, shape), return_inverse=True)
    weights = np.bincount(rows, ratings.weights()).astype(float)
    case, reader, level = np.unravel_index(cells, shape)
    n_rows = np.bincount(case, minlength=len(expected))
    least = [n * DRAWS[0] // len(shared.means) for n in _PACKS[device.platform != "cpu"]]
    bucket = bucket_for([1, n_rows.max()], least)
    cutpoints = np.pad(shared.cutpoints, [(1, 1), (0, 0)], constant_values=(-FAR, FAR))

    def pack(cases: slice) -> Pack:
        own = slice(*np.searchsorted(case, [cases.start, cases.stop]))
        roots, leniencies = 1 / shared.noises[reader[own]], shared.leniencies[reader[own]]
        low, high = ((cutpoints[level[own] + end] - leniencies) * roots for end in (0, 1))
        arrays = [pad(case[own] - cases.start, bucket[1], bucket[0] - 1)]
        arrays += [pad(values, bucket[1]).T for values in (weights[own], low, high, roots)]
        arrays += [pad(expected[cases], bucket[0]).T, shared.spreads.astype(np.float32)]
        on_device: Pack = jax.device_put(Pack._make(arrays), device)
        return on_device

    for cases in fill_packs(np.c_[np.ones_like(n_rows), n_rows], bucket):
        yield cases.stop - cases.start, partial(pack, cases)


@Program
def find_nodes(pack: Pack) -> Nodes:
    """Lay nodes over each case's posterior, densely in its middle and thinly in its tails."""

    n_draws = len(pack.spread)
    shifts = (np.arange(n_draws) * (int(0.618 * n_draws) | 1) % n_draws + 0.5) / n_draws
    angles = (6 * (np.arange(_NODES) + shifts[:, None]) / _NODES - 3).astype(np.float32)

    def weigh(centre: Float[Array, "case"], width: Float[Array, "case"], every: int) -> Nodes:
        of_rows = take(centre, pack.case)[:, None], take(width, pack.case)[:, None]

        def under(draw: tuple[Array, ...]) -> Nodes:
            offsets, spacings, low, high, root, expected, spread = draw
            scaled = (of_rows[0] + of_rows[1] * offsets) * root[:, None]
            low, high = low[:, None] - scaled, high[:, None] - scaled
            # The second term carries the tail on where its mass is too small for a float.
            logs = jnp.log(Tails.of(low, high).mass) - (jnp.maximum(low, -high) - 12).clip(0) ** 2
            qualities = centre[:, None] + width[:, None] * offsets
            logs = sum_by(pack.case, pack.weight[:, None] * logs, len(centre))
            logs += spacings - ((qualities - expected[:, None]) / spread) ** 2 / 2
            return Nodes(qualities, jax.nn.softmax(logs))

        draws = np.sinh(angles)[:, None], np.log(np.cosh(angles))[:, None], *pack[2:]
        nodes: Nodes = jax.lax.map(under, tuple(array[::every] for array in draws))
        return nodes

    def zoom(_: int, around: tuple[Array, Array]) -> tuple[Array, Array]:
        qualities, weights = weigh(*around, n_draws // _ZOOM_DRAWS + 1)
        centre = (weights * qualities).sum(axis=2).mean(axis=0)
        variance = (weights * (qualities - centre[None, :, None]) ** 2).sum(axis=2).mean(axis=0)
        return centre, jnp.maximum(jnp.sqrt(variance), around[1] / 6)

    widest = jnp.hypot(pack.spread.max(), pack.expected.std(axis=0))
    centre, width = jax.lax.fori_loop(0, _ZOOMS, zoom, (pack.expected.mean(axis=0), widest))
    return weigh(centre, width, 1)


@Program
def _summarise(
    nodes: Nodes, first: Array, step: Array, curves: Float[Array, "draw place curve"]
) -> Float[Array, "case column"]:
    """Return an interval's ends, `p_near`, `p_high`, `drift`, `shared_sd` and the curves' means."""

    def under(draw: tuple[Nodes, Array]) -> tuple[Array, Array]:
        (qualities, weights), curves = draw
        places = jnp.clip((qualities - first) / step, 0, len(curves) - 1.001)
        below, part = places.astype(jnp.int32), (places % 1)[..., None]
        values = (1 - part) * take(curves, below) + part * take(curves, below + 1)
        return values[..., 0].T, (weights[..., None] * values).sum(axis=1)

    scores, means = jax.lax.map(under, (nodes, curves))
    scores = scores.reshape(-1, scores.shape[-1])
    weights = nodes.weights.swapaxes(1, 2).reshape(scores.shape) / len(curves)

    def mean(values: Array) -> Float[Array, "case"]:
        return (weights * values).sum(axis=0)

    score = means[..., 0].mean(axis=0)
    gaps = scores - score[None]
    sd = jnp.sqrt(mean(gaps**2))

    def quantile(chance: float) -> Float[Array, "case"]:
        def halve(turn: Array, gap: Array) -> Array:
            return gap + jnp.where(mean(gaps <= gap[None]) < chance, 2.25, -2.25) * sd * 0.5**turn

        return jnp.asarray(score + jax.lax.fori_loop(0, 10, halve, 0 * score))

    # At the least ESS this allows an error of a thousandth of the scale, however sure the score.
    drift = between_batches(means[..., 0].T) / (sd**2 + 0.02**2)
    columns = *map(quantile, INTERVAL), mean(abs(gaps) <= NEAR), mean(scores > 0.5), drift
    return jnp.hstack(
        [jnp.stack([*columns, means[..., 0].std(axis=0)], axis=1), means.mean(axis=0)]
    )
