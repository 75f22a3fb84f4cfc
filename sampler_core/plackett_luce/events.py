"""A case as the model sees it: the choices that its readers made, each from a set of items."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from sampler_core.plackett_luce.canonical import CanonicalCase

# The most alternatives and tied members in a case. Memory and the time of a sweep are linear in it.
MAX_SIZE = 5_000_000


class CaseTooLargeError(ValueError):
    """A case is past the sampler's limits. `case` is its position among those given."""

    def __init__(self, cause: str, case: int = 0) -> None:
        super().__init__(cause, case)
        self.cause, self.case = cause, case

    def __str__(self) -> str:
        return f"case {self.case} is too large: {self.cause}"


class ChoiceEvent(NamedTuple):
    """Something that readers did `repeats` times.

    With no `tied` items, they picked one of the `choice_set`. Otherwise they put all the `tied`
    before any of the `choice_set`.
    """

    choice_set: tuple[int, ...]
    tied: tuple[int, ...]
    repeats: int


class Choices(NamedTuple):
    """All that the kernel needs to know of one case. The first three go by item."""

    prior_shapes: Sequence[float]
    prior_rates: Sequence[float]
    picks: Sequence[int]
    events: Sequence[ChoiceEvent]


def find_choices(
    case: CanonicalCase,
    reliability: int,
    prior_shapes: Sequence[float],
    prior_rates: Sequence[float],
) -> Choices:
    """Break rankings into the factors of equation 3. Picks from one choice set are one event."""
    picks = [0] * len(prior_shapes)
    repeats: Counter[tuple[tuple[int, ...], tuple[int, ...]]] = Counter()
    size = 0
    for order, weight in case.orders.items():
        count = weight * reliability
        shown = sorted(item for group in order.groups for item in group)
        remaining = tuple(shown if order.unseen else range(len(picks)))
        for group in order.groups:
            chosen = set(group)
            later = tuple([item for item in remaining if item not in chosen])
            if not later:
                break  # a group that beat nothing says nothing
            choice_set, tied = (remaining, ()) if len(group) == 1 else (later, group)
            size += count * len(tied) + (0 if (choice_set, tied) in repeats else len(choice_set))
            if size > MAX_SIZE:
                raise CaseTooLargeError(f"its rankings come to more than {MAX_SIZE:,} terms")
            repeats[choice_set, tied] += count
            for item in group:
                picks[item] += count
            remaining = later
    events = [ChoiceEvent(*event, n) for event, n in repeats.items()]
    return Choices(prior_shapes, prior_rates, picks, events)


def choose_blocks(choices: Choices) -> list[tuple[int, float]]:
    """Return the blocks worth rescaling, each as its first item and its shape s (equation 9).

    Picks within a block say nothing of its scale, but their times hold that scale still. This is
    worth undoing where they outweigh what does speak of the scale.
    """
    n = len(choices.picks)
    picks_from = [0] * n
    for event in choices.events:
        for item in event.tied or event.choice_set[:1]:
            picks_from[min(item, event.choice_set[0])] += event.repeats
    inside, picks, prior = (
        list(accumulate(reversed(counts)))[::-1]
        for counts in (picks_from, choices.picks, choices.prior_shapes)
    )
    shapes = [prior[first] + (picks[first] - inside[first]) for first in range(n)]
    stiffness = {first: inside[first] / shapes[first] for first in range(1, n)}
    stiffest = max(stiffness, key=stiffness.__getitem__, default=0)
    firsts = [first for first in stiffness if stiffness[first] >= 1] or [stiffest]
    return [(first, shapes[first]) for first in firsts]
