"""Telling from the rankings whether a label that is left out lost, or was never shown.

If readers list their best, a label that is listed often also stands high within the lists. If they
were shown a pair or a sample, how often a label appears says nothing of where it stands.
"""

from types import SimpleNamespace
from typing import NamedTuple

from plausibly.warehouse.steps import Steps
from plausibly.wording import counted, quoted

# Evidence is clear at so many standard errors.
_CLEAR = 3
# Labels whose log frequencies have a smaller deviation were dealt evenly.
_EVEN = 0.15
_REMEDY = (
    "If readers saw only the labels that they ranked, run with --omitted unseen. If they chose "
    "them from all the labels, run with --omitted below."
)


class Omissions(NamedTuple):
    """How to read the rankings that don't say. By default, as `below`."""

    are_unseen: bool = False
    warning: str | None = None
    fault: str | None = None


def judge_omissions(steps: Steps) -> Omissions:
    """Decide for the `subsets`, which may be pairs or samples, or stop where it is a guess."""
    found = steps.row("omissions")
    lists = f"{counted(found.n_rankings, 'ranking')} each list a few of many labels"
    if found.are_all and _are_samples(found):
        return Omissions(
            are_unseen=True,
            warning=f"{lists}, and those listed more often stand no higher. So readers were shown "
            "samples, and the rankings are read as --omitted unseen. Give --omitted to settle it.",
        )
    are_best = found.frequency > max(_CLEAR * found.frequency_se, found.standing**2 / 2)
    # Pairs are often dealt so that the strong meet most, which looks like a list of the best.
    if found.leaders_differ and (found.are_pairs or not are_best):
        case, below, unseen = map(quoted, found.example)
        return Omissions(
            fault=f"{lists}, and the data can't tell what leaving one out means. It matters: in "
            f"case {case}, {below} leads if a label left out lost, and {unseen} leads if it was "
            f"not shown. {_REMEDY}"
        )
    if are_best:
        return Omissions()
    return Omissions(
        warning=f"{lists}, and don't say what leaving one out means. They are read as --omitted "
        f"below, which rewards a label for appearing often. {_REMEDY}"
    )


def _are_samples(found: SimpleNamespace) -> bool:
    """Readers agree on an order, and how often a label is listed has next to nothing to do with it.

    Under `below`, `frequency` is near the square of `standing`, or above it. Where nearly all list
    the same labels it is less, but the few differences still follow the order.
    """
    has_order = found.standing > _CLEAR * found.standing_se
    is_slight = found.frequency + 2 * found.frequency_se < found.standing**2 / 4
    correlation = found.frequency / max(found.frequency_sd, 1e-9)
    follows = found.frequency_sd > _EVEN and correlation > found.standing / 4
    return bool(has_order and is_slight and not follows)
