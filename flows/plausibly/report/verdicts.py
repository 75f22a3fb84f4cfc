"""One line of what the report says about a run's trustworthiness."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Kind = Literal["caution", "unchecked", "sound"]


class Verdict(NamedTuple):
    """A check that held, failed or was not made. Unless it held, the pages it bears on show it."""

    kind: Kind
    text: str
    advice: str = ""  # what it means for the reader, and the next step
    address: str | None = None  # of the rows behind it
    subjects: Sequence[str] = ()  # the nouns of the models that it bears on, if not all
