"""A case as the model sees it: heats of a race in which slot j arrives after an Exp(λ_j) time."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from sampler_core.plackett_luce.patterns import Pattern

# The most entries and tied arrivals in one case. Memory and the time of a sweep are linear in it.
MAX_SIZE = 5_000_000


class CaseTooLargeError(ValueError):
    """A case is past the sampler's limits. `case` is its position among those given."""

    def __init__(self, cause: str, case: int = 0) -> None:
        super().__init__(cause, case)
        self.cause, self.case = cause, case

    def __str__(self) -> str:
        return f"case {self.case} is too large: {self.cause}"


class Heat(NamedTuple):
    """Something that readers saw happen `times` times.

    With no `tied` slots, one of the `field` arrived first. Otherwise all the `tied` arrived
    before any of the `field`.
    """

    field: tuple[int, ...]
    tied: tuple[int, ...]
    times: int


class Race(NamedTuple):
    """All that the kernel needs to know of one case. Lists are by slot."""

    prior_shapes: Sequence[float]
    prior_rates: Sequence[float]
    picks: Sequence[int]
    heats: Sequence[Heat]


def build_race(
    pattern: Pattern, reliability: int, prior_shapes: Sequence[float], prior_rates: Sequence[float]
) -> Race:
    """Break rankings into heats. Picks from the same field, by any readers, are one heat."""
    picks = [0] * len(prior_shapes)
    times: Counter[tuple[tuple[int, ...], tuple[int, ...]]] = Counter()
    size = 0
    for order, weight in pattern.orders:
        count = weight * reliability
        shown = sorted(slot for group in order.groups for slot in group)
        remaining = tuple(shown if order.omitted == "unseen" else range(len(picks)))
        for group in order.groups:
            chosen = set(group)
            later = tuple([slot for slot in remaining if slot not in chosen])
            if not later:
                break  # a group that beat nothing says nothing
            field, tied = (remaining, ()) if len(group) == 1 else (later, group)
            size += count * len(tied) + (0 if (field, tied) in times else len(field))
            if size > MAX_SIZE:
                raise CaseTooLargeError(f"its rankings come to more than {MAX_SIZE:,} terms")
            times[field, tied] += count
            for slot in group:
                picks[slot] += count
            remaining = later
    return Race(prior_shapes, prior_rates, picks, [Heat(*heat, n) for heat, n in times.items()])


def choose_cuts(race: Race) -> list[tuple[int, float]]:
    """Return the cuts worth making, each as its first slot and the Gamma shape of its rescaling.

    Picks among the slots after a cut say nothing of those slots' common scale, but their times
    hold it still. That is worth undoing where they outweigh what does speak of the scale.
    """
    n = len(race.picks)
    picks_from = [0] * n
    for heat in race.heats:
        for slot in heat.tied or heat.field[:1]:
            picks_from[min(slot, heat.field[0])] += heat.times
    inside, picks, prior = (
        list(accumulate(reversed(counts)))[::-1]
        for counts in (picks_from, race.picks, race.prior_shapes)
    )
    shapes = [prior[cut] + (picks[cut] - inside[cut]) for cut in range(n)]
    stiffness = {cut: inside[cut] / shapes[cut] for cut in range(1, n)}
    stiffest = max(stiffness, key=stiffness.__getitem__, default=0)
    cuts = [cut for cut in stiffness if stiffness[cut] >= 1] or [stiffest]
    return [(cut, shapes[cut]) for cut in cuts]
