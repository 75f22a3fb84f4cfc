"""The option --trusted, which the readers of several inputs may answer to."""

from collections.abc import Sequence

from plausibly.ingest.tables import MATCHES, RATINGS
from plausibly.warehouse.staging import Staging
from plausibly.wording import listed


def find_nobody_trusted(staging: Staging, patterns: Sequence[str]) -> str | None:
    """Return the fault of patterns that name no reader in any input, as after a slip in typing."""
    if not patterns:
        return None
    inputs = {table.name: staging.read(table) for table in (RATINGS, MATCHES)}
    n = staging.row("staging/trusted", trusted=patterns, **inputs)
    if n.trusted:
        return None
    known = f"They are {listed(n.readers)}." if n.readers else "None has a reader_id."
    return (
        f"--trusted is {listed(patterns)}, which matches no reader of the ratings or matches. "
        f"{known} Write * for any text, as in 'human:*'."
    )
