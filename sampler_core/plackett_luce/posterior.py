"""What the draws of a pack of cases say. It is worked out on the device, where they are."""

from math import gcd
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.programs import Program
from sampler_core.mcmc.segments import count_by, max_parts, sum_by, take, unfused
from sampler_core.mcmc.summaries import Scale, summarise
from sampler_core.plackett_luce.canonical import CanonicalCases, exchangeable_items
from sampler_core.plackett_luce.columns import expand
from sampler_core.plackett_luce.kernel import ShareDraws
from sampler_core.plackett_luce.unlisted import SPLIT_ROWS

_FLOOR = -(2**31)
# So many are enough to fill a CPU's vectors, and few enough to stay in its cache.
_DRAWS_AT_ONCE = 40
# Long chains are summarised in interleaved parts, which have at least so many draws.
_LEAST_PART = 1600
# In -log(-log) neither tail is long, wherever a share lies between 0 and 1.
_LOG_SHARES = Scale(
    value=jnp.exp,
    even=lambda logs: -jnp.log(jnp.maximum(-logs, 1e-9)),
    from_even=lambda even: jnp.exp(-jnp.exp(-even)),
)


class Rivals(NamedTuple):
    """Who competes with whom. The fields are named and padded as those of a `Pack` are."""

    item_case: Int[Any, "item"]
    item_exchangeable: Int[Any, "item"]  # the first of the items that it can swap places with
    item_is_pool: Bool[Any, "item"]  # it stands for the unlisted labels
    case_pool: Int[Any, "case"]  # that item, or any if there is none
    case_split: Int[Any, "case"]  # the row of the table of splits that it begins to read at

    @classmethod
    def of(cls, cases: CanonicalCases, n_unlisted: Int[np.ndarray, "_"]) -> Self:
        """Lay out some cases, for a table with splits of each of these numbers of labels."""
        case, item = expand(cases.n_items)
        blocks = np.searchsorted(n_unlisted, cases.n_unlisted)
        first_rows = blocks * SPLIT_ROWS + (cases.digest % SPLIT_ROWS).astype(int)
        is_pool, lasts = item == cases.n_listed[case], np.cumsum(cases.n_items) - 1
        return cls(case, exchangeable_items(cases), is_pool, lasts, first_rows)


class ShareSummary(NamedTuple):
    """The engine's `DrawSummary` of each item's share, and then its chances to be on top."""

    mean: Any
    variance: Any
    least: Any
    q05: Any
    q95: Any
    mcse: Any
    rhat: Any
    ess: Any
    p_top1: Any
    p_top3: Any


class Fitted(NamedTuple):
    """The results of some cases. Their items lie end to end."""

    positions: Int[np.ndarray, "case"]
    summaries: Float[np.ndarray, "summary item"]
    draws: Float[np.ndarray, "item draw"]  # the shares that are kept
    n_draws: Int[np.ndarray, "case"]


def summarise_shares(
    draws: ShareDraws, rivals: Rivals, log_splits: Float[Array, "split 3 chain"], first_length: int
) -> Float[np.ndarray, "summary item"]:
    """Return the `ShareSummary`. `log_splits` are the largest parts of a pool, by equation 14.

    Chains that have outgrown their `first_length` are taken in parts of every nth draw, so that
    one program serves every length.
    """
    (n, n_items, chains), step, tables = draws.log_shares.shape, 1, []
    while n // step > first_length and n // step * chains >= 2 * _LEAST_PART:
        step *= 2
    gaps = (0, 0), (0, len(rivals.item_case) - n_items), (0, 0)
    for first in range(step):
        part = draws
        if isinstance(draws.log_shares, np.ndarray):
            part = ShareDraws(*(np.pad(column[first::step], gaps) for column in draws))
        tables.append(_summarise(part, rivals, log_splits))
    parts = np.array(tables, float)
    least = ShareSummary(*parts.min(axis=0)).least
    return np.array(ShareSummary(*parts.mean(axis=0))._replace(least=least))


def compile_summary(
    n_draws: int, rivals: Rivals, log_splits: Float[Array, "split 3 chain"]
) -> None:
    """Get the program ready for a pack whose draws are still to come."""
    draws = jax.ShapeDtypeStruct((n_draws, len(rivals.item_case), log_splits.shape[2]), np.float32)
    _summarise.compiled(ShareDraws(draws, draws), rivals, log_splits)


@Program
def _summarise(
    draws: ShareDraws, rivals: Rivals, log_splits: Float[Array, "split 3 chain"]
) -> Float[Array, "summary item"]:
    (n, n_items, chains), first = draws.log_shares.shape, rivals.item_exchangeable
    # Exchangeable items pool their estimates, whose errors are not independent.
    pooled = jax.lax.map(lambda draw: sum_by(first, draw, n_items).ravel(), draws.estimates)
    own = summarise(jnp.reshape(draws.log_shares, (n, -1)), pooled, chains, _LOG_SHARES)
    mean, mcse = (take(sums / count_by(first, n_items), first) for sums in (own.mean, own.mcse))
    tops = _top_chances(draws.log_shares, rivals, log_splits)
    return jnp.stack([*own._replace(mean=mean, mcse=mcse), *tops])


def _top_chances(
    log_shares: Float[Array, "draw item chain"],
    rivals: Rivals,
    log_splits: Float[Array, "split 3 chain"],
) -> list[Float[Array, "item"]]:
    """Return how often each item is first, and in the first three."""
    n, n_items, chains = log_shares.shape
    first, offset = jnp.divmod(rivals.case_split[:, None], SPLIT_ROWS)

    def in_lanes(table: Array, rows: Int[Array, "n draw"]) -> Float[Array, "n draw*chain"]:
        """Look up some draws of all the chains, which is faster than to transpose them."""
        return unfused(take(table.reshape(-1, chains), rows).reshape(len(rows), -1))

    def tally(counts: list[Array], turns: Int[Array, "1 draw"]) -> tuple[list[Array], None]:
        shares = in_lanes(log_shares, turns * n_items + jnp.arange(n_items)[:, None])
        rows = 3 * (first * SPLIT_ROWS + (offset + turns) % SPLIT_ROWS)
        splits = [in_lanes(log_splits, rows + part) for part in range(3)]
        on_top = _on_top(shares, rivals, splits)
        return [count + more for count, more in zip(counts, on_top, strict=True)], None

    size = gcd(n, _DRAWS_AT_ONCE)
    zeros = [jnp.zeros((n_items, size * chains))] * 2
    counts, _ = jax.lax.scan(tally, zeros, jnp.arange(n).reshape(-1, 1, size))
    return [count.sum(axis=1) / (n * chains) for count in counts]


def _on_top(
    log_shares: Float[Array, "item draw"], rivals: Rivals, splits: list[Float[Array, "case draw"]]
) -> list[Bool[Array, "item draw"]]:
    """Return which items are first, and which in the first three. A pool is its largest part."""
    case, n_cases = rivals.item_case, len(rivals.case_pool)
    largest, *lesser = (take(log_shares, rivals.case_pool) + split for split in splits)
    shares = jnp.where(rivals.item_is_pool[:, None], take(largest, case), log_shares)
    # The bits of a negative float fall as it rises, and a CPU compares integers far faster.
    heights, second, third = (-jnp.abs(logs).view(jnp.int32) for logs in (shares, *lesser))

    def best_below(bar: Int[Array, "case draw"]) -> Int[Array, "case draw"]:
        left = jnp.where(heights < unfused(take(bar, case)), heights, _FLOOR)
        pooled = jnp.where(second < bar, second, jnp.where(third < bar, third, _FLOOR))
        return unfused(jnp.maximum(max_parts([(case, left)], n_cases, _FLOOR), pooled))

    best = max_parts([(case, heights)], n_cases, _FLOOR)
    return [heights >= unfused(take(bar, case)) for bar in (best, best_below(best_below(best)))]
