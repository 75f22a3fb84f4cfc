"""The collapsed Gibbs sweep for Naive Bayes (Resnik and Hardisty 2010), a block at a time.

The classes' shares and word distributions are integrated out, so the state is only counts. Each
document is drawn given all the others. Those in one block don't see each other's new labels, so
the sweep is exact with blocks of one, and otherwise an approximation. The equations are those of
docs/method.md.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from sampler_core.axes import Float, Int, PRNGKeyArray
from sampler_core.mcmc.chains import Kernel
from sampler_core.mcmc.devices import by_device
from sampler_core.mcmc.segments import sum_by, take
from sampler_core.mcmc.variates import exponential, log_rising
from sampler_core.naive_bayes.labels import NO_LABEL

# A possible class never underflows to no chance at all, so that calibration can widen any doubt.
_LOG_LEAST_ODDS = -70.0
_TINY = 1e-37
# Added to the square of a resultant, so that a class with next to no documents has no direction.
EMPTY_CLASS = 1.0


class Tiles(NamedTuple):
    """The words. A block has as many tiles as its longest document needs. Padding has count 0."""

    words: Int[Array, "tile depth lane"]
    counts: Int[Array, "tile depth lane"]
    tile_block: Int[Array, "tile"]
    first_tile: Int[Array, "block+1"]
    lengths: Int[Array, "block lane"]
    n_blocks: Int[Array, ""]  # those in use
    reach: Int[Array, "deepest"]  # 0, 1, 2 and so on, for as many tiles as any block has

    def fold(
        self, block: Int[Array, ""], add: Callable[[Array, Array, Array], Array], total: Array
    ) -> Array:
        """Return `add(words, counts, total)` of a block's tiles: singly on a CPU, else at once."""
        first, end = self.first_tile[block], self.first_tile[block + 1]

        def add_one(tile: Int[Array, ""], total: Array) -> Array:
            return add(self.words[tile][None], self.counts[tile][None], total)

        def add_all() -> Array:
            tiles = first + self.reach
            counts = self.counts.at[tiles].get(mode="clip") * (tiles < end)[:, None, None]
            return add(self.words.at[tiles].get(mode="clip"), counts, total)

        return by_device(cpu=lambda: jax.lax.fori_loop(first, end, add_one, total), gpu=add_all)


class Evidence(NamedTuple):
    """The corpus, what is known of its labels, and the priors."""

    tiles: Tiles
    known: Int[Array, "block lane"]  # a label that stays, or NO_LABEL
    weights: Int[Array, "block lane"]  # w: how many times the document counts; 0 for padding
    prior_rows: Int[Array, "block lane"]  # its row of `own_priors`, or 0
    follows_shares: Int[Array, "block lane"]  # 1 if its label comes from π in equation 18
    own_priors: Float[Array, "row class"]  # q
    class_prior: Float[Array, "class"]  # alpha
    word_prior: Float[Array, "word #class"]  # beta
    word_prior_total: Float[Array, "#class"]
    directions: Float[Array, "block lane axis"]  # e: of length 1 or 0. Words alone have no axes.
    concentration: Float[Array, ""]  # kappa
    word_weight: Float[Array, ""]  # a
    warmup: Int[Array, ""]


class Counts(NamedTuple):
    """Where a chain is. The counts are whole numbers, so they add up alike in any order."""

    labels: Int[Array, "block lane"]  # z
    word_counts: Int[Array, "word class"]  # N
    class_lengths: Int[Array, "class"]  # N, summed over the words
    class_sizes: Int[Array, "class"]  # C
    chances: Float[Array, "block lane class"]  # conditional probabilities, summed after the warm-up
    resultants: Float[Array, "class axis"]  # S


def init(once: bool, key: PRNGKeyArray, evidence: Evidence) -> Counts:
    """Draw every label by equation 20, given only the documents with a known label or a prior."""
    prior_key, label_key = jax.random.split(key)
    drawn = choose(exponential(prior_key, evidence.own_priors.shape), evidence.own_priors)
    seeds = jnp.where(evidence.prior_rows > 0, take(drawn, evidence.prior_rows), NO_LABEL)
    seeds = jnp.where(evidence.known == NO_LABEL, seeds, evidence.known)
    seeded, noise = count(seeds, evidence), draw_noise(label_key, evidence, jnp.int32(0))
    labels = jax.lax.map(
        lambda block: choose(noise[block], conditionals(once, block, seeded, evidence)),
        jnp.arange(len(seeds)),
    )
    return count(jnp.where(seeds == NO_LABEL, labels, seeds), evidence)


def count(labels: Int[Array, "block lane"], evidence: Evidence) -> Counts:
    """Return the counts of equation 19. A document with `NO_LABEL` is in none."""
    tiles, n_classes = evidence.tiles, len(evidence.class_prior)
    classes, weights = jnp.maximum(labels, 0), evidence.weights * (labels != NO_LABEL)
    tile_classes, tile_weights = (take(a, tiles.tile_block)[:, None] for a in (classes, weights))
    cells = tuple(jnp.broadcast_arrays(tiles.words, tile_classes))
    zeros = jnp.zeros((len(evidence.word_prior), n_classes), jnp.int32)
    return Counts(
        labels=labels,
        word_counts=zeros.at[cells].add(tiles.counts * tile_weights),
        class_lengths=zeros[0].at[classes].add(weights * tiles.lengths),
        class_sizes=zeros[0].at[classes].add((labels != NO_LABEL) * evidence.follows_shares),
        chances=jnp.zeros((*labels.shape, n_classes), jnp.float32),
        resultants=sum_directions(classes, evidence.directions * weights[..., None], n_classes),
    )


def draw_noise(
    key: PRNGKeyArray, evidence: Evidence, turn: Int[Array, ""]
) -> Float[Array, "block lane class"]:
    """Draw the times of equation 21."""
    return exponential(key, (*evidence.known.shape, len(evidence.class_prior)))


def step(
    once: bool,
    noise: Float[Array, "block lane class"],
    state: Counts,
    evidence: Evidence,
    turn: Int[Array, ""],
) -> Counts:
    """Draw each block's labels by equation 20. `once` promises that no count is above 1."""

    def draw_block(block: Int[Array, ""], state: Counts) -> Counts:
        chances = conditionals(once, block, state, evidence)
        known = evidence.known[block]
        labels = jnp.where(known == NO_LABEL, choose(noise[block], chances), known)
        kept = state.chances.at[block].add(jnp.where(turn >= evidence.warmup, chances, 0.0))
        return move(block, labels, state._replace(chances=kept), evidence)

    # A GPU waits for the host at each turn of a loop of unknown length, so it sweeps padding too.
    swept: Counts = by_device(
        cpu=lambda: jax.lax.fori_loop(0, evidence.tiles.n_blocks, draw_block, state),
        gpu=lambda: jax.lax.fori_loop(0, len(evidence.known), draw_block, state),
    )
    return swept


def conditionals(
    once: bool, block: Int[Array, ""], state: Counts, evidence: Evidence
) -> Float[Array, "lane class"]:
    """Return each document's class probabilities, given all other documents (equation 20)."""
    tiles = evidence.tiles
    is_own = jax.nn.one_hot(state.labels[block], len(state.class_sizes), dtype=jnp.int32)
    own = is_own * evidence.weights[block][:, None]

    def add_words(words: Array, counts: Array, total: Array) -> Float[Array, "lane class"]:
        terms = [
            (take(state.word_counts, word) - own[None] * n + take(evidence.word_prior, word), n)
            for word, n in zip(words.swapaxes(0, 1), counts.swapaxes(0, 1)[..., None], strict=True)
        ]
        if once:  # One logarithm serves two words. More could overflow.
            factors = [jnp.where(n > 0, others, 1.0) for others, n in terms]
            pairs = zip(factors[0::2], factors[1::2], strict=True)
            logs = [jnp.log(jnp.maximum(a * b, _TINY)) for a, b in pairs]
        else:
            logs = [log_rising(others, n) for others, n in terms]
        return sum((of_tiles.sum(axis=0) for of_tiles in logs), total)

    words = tiles.fold(block, add_words, jnp.zeros(own.shape, jnp.float32))
    lengths = tiles.lengths[block][:, None]
    totals = state.class_lengths[None] - own * lengths + evidence.word_prior_total[None]

    rows = evidence.prior_rows[block]
    shares = state.class_sizes[None] - is_own * evidence.follows_shares[block][:, None]
    priors = jnp.where(
        rows[:, None] > 0, take(evidence.own_priors, rows), shares + evidence.class_prior[None]
    )
    logs, directions = words - log_rising(totals, lengths), evidence.directions[block]
    if directions.size:
        logs *= jnp.where(directions.any(axis=1, keepdims=True), evidence.word_weight, 1)
        logs += evidence.concentration * cosines(directions, state.resultants, own)
    logs += jnp.log(priors)
    logs = jnp.maximum(logs - logs.max(axis=1, keepdims=True), _LOG_LEAST_ODDS)
    odds = jnp.where(priors > 0, jnp.exp(logs), 0.0)
    return odds / odds.sum(axis=1, keepdims=True)


def cosines(
    directions: Float[Array, "lane axis"],
    resultants: Float[Array, "class axis"],
    own: Int[Array, "lane class"],
) -> Float[Array, "lane class"]:
    """Return how near each document is to each class's other documents (equation 51)."""
    products = jnp.matmul(directions, resultants.T, precision="highest")
    itself = own * (directions**2).sum(axis=1, keepdims=True)
    squares = (resultants**2).sum(axis=1)[None] - own * (2 * products - itself)
    return (products - itself) * jax.lax.rsqrt(jnp.maximum(squares, 0) + EMPTY_CLASS)


def move(
    block: Int[Array, ""], labels: Int[Array, "lane"], state: Counts, evidence: Evidence
) -> Counts:
    """Move a block's documents to their new classes, in the counts of equation 19."""
    tiles, old = evidence.tiles, state.labels[block]
    classes = jnp.stack([old, labels])  # [out or in, lane]
    signs = jnp.array([[-1], [1]], jnp.int32)
    weights = signs * evidence.weights[block][None]

    def move_words(words: Array, counts: Array, word_counts: Array) -> Int[Array, "word class"]:
        words, counts = words.reshape(-1, 1, len(labels)), counts.reshape(-1, 1, len(labels))
        cells = tuple(jnp.broadcast_arrays(words, classes[None]))
        return word_counts.at[cells].add(counts * weights[None], mode="promise_in_bounds")

    directions = weights[..., None] * evidence.directions[block][None]
    return state._replace(
        labels=state.labels.at[block].set(labels),
        word_counts=tiles.fold(block, move_words, state.word_counts),
        class_lengths=state.class_lengths.at[classes].add(weights * tiles.lengths[block][None]),
        class_sizes=state.class_sizes.at[classes].add(signs * evidence.follows_shares[block][None]),
        resultants=state.resultants + sum_directions(classes, directions, len(state.resultants)),
    )


def sum_directions(
    classes: Int[Array, "*document"], directions: Float[Array, "*document axis"], n_classes: int
) -> Float[Array, "class axis"]:
    """Add up each class's directions, for the S of equation 51."""
    rows = directions.reshape(classes.size, directions.shape[-1])
    return sum_by(classes.ravel(), rows, n_classes)


def choose(
    times: Float[Array, "row class"], chances: Float[Array, "row class"]
) -> Int[Array, "row"]:
    """Draw a class for each row, given Exp(1) times (equation 21)."""
    speeds, classes = chances / times, jnp.arange(chances.shape[1], dtype=jnp.float32)
    # This is argmax, which XLA doesn't vectorise on a CPU.
    winners = jnp.where(speeds == speeds.max(axis=1, keepdims=True), classes, classes[-1])
    return winners.min(axis=1).astype(jnp.int32)


def watch(state: Counts) -> Int[Array, "block*lane"]:
    """Return every label, the z of equation 18."""
    return state.labels.ravel()


GIBBS = {
    once: Kernel(partial(init, once), draw_noise, partial(step, once), watch, sweeps_per_call=5)
    for once in (False, True)
}
