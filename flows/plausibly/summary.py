"""What a run did and what stands published, in words for the terminal and for Prefect."""

from plausibly.settings import Settings
from plausibly.warehouse.documents import DocumentTally
from plausibly.warehouse.history import CLEAR, Overview
from plausibly.warehouse.predictions import PredictionTally
from plausibly.warehouse.runs import Run
from plausibly.warehouse.staging import Tally
from plausibly.wording import counted, plural, printable, quoted, some


def describe_run(run: Run) -> str:
    """Return one line on how a run ended."""
    if run.status == "failed":
        return "failed: " + printable((run.error or "").partition("\n")[0])
    done = []
    if run.cases_fitted or run.cases_reused or run.cases_removed:
        rejected = counted(run.rankings_rejected or 0, "ranking")
        done.append(
            f"{counted(run.cases_fitted or 0, 'case')} fitted, {run.cases_reused:,} reused, "
            f"{run.cases_removed:,} removed; {rejected} rejected"
        )
    if run.documents_labelled:
        done.append(f"{counted(run.documents_labelled, 'document')} labelled")
    where = f"in {run.seconds:.1f} s on the {str(run.device).upper()}"
    return f"published {where}: {'; '.join(done) or 'nothing had changed'}"


def describe_results(published: Overview) -> list[tuple[int, str]]:
    """Return the published cases and documents, by what a person should do about them."""
    cases = [
        (
            published.clear,
            f"{plural(published.clear, 'case')} with a clear label (certainty {CLEAR} or more)",
        ),
        (published.doubtful, "in doubt, where another reader would help"),
        (published.read_once, "with one ranking only, however certain it looks"),
        (published.cases - published.unconverged, f"of {published.cases:,} converged"),
    ]
    accuracy = published.estimated_accuracy
    trust = "uncalibrated" if accuracy is None else f"about {accuracy:.0%} of them rightly"
    documents = [
        (published.from_known, f"{plural(published.from_known, 'document')} with a known label"),
        (published.from_readers, "labelled from their readers and their words"),
        (published.from_model, f"labelled from their words alone, {trust}"),
    ]
    models = [(published.models, f"{plural(published.models, 'model')} in model_scores")]
    parts = (cases, published.cases), (documents, published.documents), (models, published.models)
    return [line for lines, n in parts if n for line in lines]


def describe_unconverged(published: Overview) -> str:
    """Name the cases whose numbers are rough."""
    cases = some([quoted(case) for case in published.first_unconverged], published.unconverged)
    return (
        f"{counted(published.unconverged, 'case')} did not converge: {cases}. They are flagged in "
        "case_labels.converged. Raise --draws for firmer numbers."
    )


def describe_rejects(tally: Tally, most: int = 20) -> str:
    """Return a line for each of the first rejected rankings."""
    named = [
        (f"case {quoted(case or '')}, {f'reader {quoted(reader)}' if reader else 'anonymous'}", why)
        for case, reader, why in tally.first_rejects[:most]
    ]
    return _reject_lines(named, tally.rankings_rejected)


def describe_document_rejects(tally: DocumentTally, most: int = 20) -> str:
    """Return a line for each of the first rejected documents."""
    named = [(f"document {quoted(name or '')}", why) for name, why in tally.first_rejects[:most]]
    return _reject_lines(named, tally.rejected)


def describe_prediction_rejects(tally: PredictionTally, most: int = 20) -> str:
    """Return a line for each of the first rejected predictions."""
    named = [
        (f"case {quoted(case or '')}, model {quoted(model or '')}", why)
        for case, model, why in tally.first_rejects[:most]
    ]
    return _reject_lines(named, tally.rejected)


def _reject_lines(named: list[tuple[str, str | None]], total: int) -> str:
    lines = [f"  {name}: {printable(reason or '')}" for name, reason in named]
    return "\n".join(lines + [f"  and {total - len(lines):,} more"] * (total > len(lines)))


def nothing_to_fit(settings: Settings) -> str:
    """Say that there is no input."""
    halves = [settings.only] if settings.only else ["rankings", "documents"]
    loads = " or ".join(f"`plausibly load {half} FILE`" for half in halves)
    return (
        f"The warehouse is empty: it has no {' and no '.join(halves)}. Add some with {loads}, or "
        f"name your own table with --{' or --'.join(halves)}."
    )
