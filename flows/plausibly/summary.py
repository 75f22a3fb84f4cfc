"""What a run did and what stands published, in words for the terminal and for Prefect."""

from plausibly.settings import Settings
from plausibly.warehouse.history import CLEAR, Overview
from plausibly.warehouse.runs import Run
from plausibly.warehouse.staging import Tally
from plausibly.wording import counted, printable, quoted, some


def describe_run(run: Run) -> str:
    """Return one line on how a run ended."""
    if run.status == "failed":
        return "failed: " + printable((run.error or "").partition("\n")[0])
    return (
        f"published in {run.seconds:.1f} s on the {str(run.device).upper()}: "
        f"{counted(run.cases_fitted or 0, 'case')} fitted, {run.cases_reused:,} reused, "
        f"{run.cases_removed:,} removed; {counted(run.rankings_rejected or 0, 'ranking')} rejected"
    )


def describe_cases(published: Overview) -> list[tuple[int, str]]:
    """Return the published cases by what a person should do about them."""
    return [
        (published.clear, f"with a clear label (certainty {CLEAR} or more)"),
        (published.doubtful, "in doubt, where another reader would help"),
        (published.read_once, "with one ranking only, however certain it looks"),
        (published.cases - published.unconverged, f"of {published.cases:,} converged"),
    ]


def describe_unconverged(published: Overview) -> str:
    """Name the cases whose numbers are rough."""
    cases = some([quoted(case) for case in published.first_unconverged], published.unconverged)
    return (
        f"{counted(published.unconverged, 'case')} did not converge: {cases}. They are flagged in "
        "case_labels.converged. Raise --draws for firmer numbers."
    )


def describe_rejects(tally: Tally, most: int = 20) -> str:
    """Return a line for each of the first rejected rankings."""
    lines = [
        f"  case {quoted(case or '')}, "
        f"{f'reader {quoted(reader)}' if reader else 'anonymous'}: {printable(reason or '')}"
        for case, reader, reason in tally.first_rejects[:most]
    ]
    rest = tally.rankings_rejected - len(lines)
    return "\n".join(lines + [f"  and {rest:,} more"] * (rest > 0))


def nothing_to_fit(settings: Settings) -> str:
    """Say that there are no rankings."""
    return (
        f"The warehouse is empty: there are no rankings in the table {settings.rankings}. Add some "
        "with `plausibly load rankings FILE`, or name another table with --rankings."
    )
