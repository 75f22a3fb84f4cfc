"""Sampling until converged: chains that have not converged go on until they are twice as long."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from sampler_core.axes import Bool, Float, Int
from sampler_core.mcmc.chains import Chains, Kernel, run_chains
from sampler_core.mcmc.diagnostics import Diagnostics, diagnose
from sampler_core.mcmc.threads import THREADS, every_core

Result = TypeVar("Result")

# The most draws that are held for one pack, or one posterior, over all its quantities.
MAX_VALUES = 2**25


class Lengths(NamedTuple):
    """How much to sample. After a round, each chain has `multiple` times its warm-up and draws."""

    chains: int
    warmup: int
    draws: int
    max_multiple: int = 16
    multiple: int = 1

    @property
    def sweeps(self) -> int:
        """The sweeps that this round adds to a chain."""
        return (self.warmup + self.draws) * max(self.multiple // 2, 1)

    @property
    def keep(self) -> int:
        """The draws of a chain after this round."""
        return self.draws * self.multiple

    @property
    def max_quantities(self) -> int:
        """The most quantities whose draws are held together."""
        return MAX_VALUES // (self.chains * self.keep)

    def can_double(self, n_quantities: Int[np.ndarray, "*n"]) -> Bool[np.ndarray, "*n"]:
        """Return which posteriors, of so many quantities each, may have another round."""
        fits = 2 * n_quantities <= self.max_quantities
        return np.asarray(fits & (self.multiple < self.max_multiple))


class Round(NamedTuple, Generic[Result]):
    """What a pack's chains say so far."""

    result: Result
    diagnostics: Diagnostics  # of every quantity
    # Given which posteriors go on, this returns for each what its next round begins from.
    save: Callable[[Bool[np.ndarray, "posterior"]], Sequence[Any]]


class PackJob(NamedTuple, Generic[Result]):
    """A pack of posteriors, ready for a round."""

    posteriors: Int[np.ndarray, "posterior"]
    n_quantities: Int[np.ndarray, "posterior"]
    run: Callable[[list[Any]], Round[Result]]  # from what was saved, which at first is nothing


def sample_until_converged(
    plan: Callable[[Int[np.ndarray, "_"], Lengths], Sequence[PackJob[Result]]],
    posteriors: Int[np.ndarray, "_"],
    lengths: Lengths,
    saved: Mapping[int, Any] | None = None,
) -> Iterator[tuple[Result, Int[np.ndarray, "_"]]]:
    """Yield the result of each round of each pack, with the posteriors for which it is the last.

    `plan` shares some posteriors among packs, which run on every core. Those that have not
    converged are packed together again, until their chains are as long as they may be.
    """

    def run(job: PackJob[Result]) -> tuple[Result, Int[np.ndarray, "_"], dict[int, Any]]:
        found = job.run([saved[number] for number in job.posteriors] if saved else [])
        has_converged = found.diagnostics.worst(job.n_quantities).converged
        goes_on = ~has_converged & lengths.can_double(job.n_quantities)
        starts = found.save(goes_on) if goes_on.any() else []
        unfinished = dict(zip(job.posteriors[goes_on], starts, strict=True))
        return found.result, job.posteriors[~goes_on], unfinished

    jobs = plan(posteriors, lengths)
    # So many packs see all their rounds through before the next begin, which bounds the memory.
    at_once = max(lengths.max_quantities // max(job.n_quantities.sum() for job in jobs), THREADS)
    for first in range(0, len(jobs), at_once):
        waiting: dict[int, Any] = {}
        with every_core() as threads:
            for result, finished, unfinished in threads.map(run, jobs[first : first + at_once]):
                waiting |= unfinished
                yield result, finished
        if waiting:
            doubled = lengths._replace(multiple=2 * lengths.multiple)
            yield from sample_until_converged(plan, np.array([*waiting]), doubled, waiting)


def sample_posterior(
    kernel: Kernel,
    data: object,
    random: np.random.Generator,
    lengths: Lengths,
    quantities: Callable[[Any], Float[np.ndarray, "draw quantity chain"]],
    n_quantities: int,
) -> tuple[Float[np.ndarray, "quantity chain draw"], Diagnostics]:
    """Sample one posterior, and return the draws of its quantities with their diagnostics.

    `quantities` turns what the kernel watched into the draws that are judged and returned.
    """

    def describe(watched: list[Any]) -> tuple[Any, Diagnostics]:
        draws = np.concatenate([np.moveaxis(quantities(copy), 0, -1) for copy in watched], axis=1)
        return draws, diagnose(draws)

    return sample_and_describe(kernel, data, random, lengths, describe, n_quantities)


def sample_and_describe(
    kernel: Kernel,
    data: object,
    random: np.random.Generator,
    lengths: Lengths,
    describe: Callable[[list[Any]], tuple[Result, Diagnostics]],
    n_quantities: int,
) -> tuple[Result, Diagnostics]:
    """Sample one posterior until it has converged, or its chains are as long as they may be.

    After each round, `describe` judges what every copy of the kernel watched.
    """

    def plan(posteriors: Int[np.ndarray, "1"], lengths: Lengths) -> list[PackJob[Any]]:
        def run(saved: list[list[Chains]]) -> Round[Any]:
            copies = run_copies(kernel, data, random, lengths, *saved)
            found = describe([copy.draws for copy in copies])
            return Round(found, found[1], lambda _: [copies])

        return [PackJob(posteriors, np.array([n_quantities]), run)]

    rounds = sample_until_converged(plan, np.arange(1), lengths)
    result, diagnostics = next(found for found, finished in rounds if len(finished))
    return result, diagnostics


def run_copies(
    kernel: Kernel,
    data: object,
    random: np.random.Generator,
    lengths: Lengths,
    before: Sequence[Chains | None] = (),
) -> list[Chains]:
    """Give a round to as many copies of a kernel as hold all the chains, on every core."""

    def run(random: np.random.Generator, before: Chains | None) -> Chains:
        return run_chains(
            kernel, data, random, sweeps=lengths.sweeps, keep=lengths.keep, before=before
        )

    n = lengths.chains // kernel.chains
    with every_core() as threads:
        return [*threads.map(run, random.spawn(n), before or [None] * n)]
