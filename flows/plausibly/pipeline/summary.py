"""What a run did, what stands published and what waits, in words."""

from pathlib import Path
from tempfile import TemporaryDirectory

from plausibly.errors import InputError
from plausibly.models.protocol import Summary
from plausibly.models.registry import MODELS
from plausibly.pipeline.stage import Stage, open_staging, stage_models
from plausibly.runs import Run
from plausibly.settings import Settings
from plausibly.warehouse.connection import Connection
from plausibly.warehouse.staging import Published
from plausibly.wording import legible


def summarise(connection: Connection, settings: Settings) -> list[Summary]:
    """Return what each model has published in the analysis."""
    published = Published(connection, settings.analysis)
    return [model.summarise(published, settings.options_of(model)) for model in MODELS]


def describe_run(run: Run) -> str:
    """Return one line on how a run ended."""
    if run.status == "failed":
        return "failed: " + legible((run.error or "").replace(":\n", ": ", 1).partition("\n")[0])
    done = "; ".join(filter(None, (model.describe_run(run) for model in MODELS)))
    where = f"in {run.seconds:.1f} s on the {str(run.device).upper()}"
    return f"published {where}: {done or 'nothing had changed'}"


def look_at_input(connection: Connection, settings: Settings) -> list[Stage]:
    """Return what a run would find, with its sources as they were last mirrored."""
    with TemporaryDirectory(prefix="plausibly-") as folder:
        return stage_models(open_staging(connection, settings, Path(folder)), settings)


def describe_input(stages: list[Stage], settings: Settings) -> list[str]:
    """Say what each model found in its input. Fail if none found anything."""
    lines = [
        line
        for _, staged in stages
        if staged.used + staged.rejects.n + staged.losses.removed
        for line in (
            *staged.status,
            *(line for rejects in staged.all_rejects for line in rejects.describe(5)),
        )
    ]
    if not lines:
        raise InputError(nothing_to_fit(settings))
    return lines


def nothing_to_fit(settings: Settings) -> str:
    """Say that there is no input."""
    kinds = dict.fromkeys(model.inputs[0].kind for model in settings.models if model.stands_alone)
    loads = " or ".join(f"`plausibly load {kind} FILE`" for kind in kinds)
    return (
        f"The warehouse is empty: it has no {' and no '.join(kinds)}. Add some with {loads}, or "
        f"name your own table with --{' or --'.join(kinds)}."
    )
