"""plausibly prune"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from plausibly.cli.options import Analysis, Db, LockTimeout
from plausibly.errors import InputError
from plausibly.files import remove
from plausibly.models.registry import HISTORY, MODELS
from plausibly.pipeline.attempt import enter_failures, sampled_folder, turn
from plausibly.pipeline.damage import DAMAGED
from plausibly.pipeline.stage import open_staging
from plausibly.runs import Run
from plausibly.settings import Settings, read_settings, read_sources
from plausibly.warehouse.connection import LOCK_TIMEOUT, Connection, Warehouse
from plausibly.warehouse.pruning import prune_runs, prune_sources
from plausibly.warehouse.rewriting import rewrite
from plausibly.wording import counted


def prune(
    *,
    keep: int,
    analysis: Analysis = None,
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Forget all but an analysis's last published runs. The input tables are never touched.

    The warehouse is then written anew, so that nothing that was deleted stays in its bytes.

    Args:
        keep: How many published runs to keep. 0 removes the analysis and its views.
    """
    if keep < 0:
        raise InputError(f"--keep is {keep}, but should be 0 or more.")
    warehouse = Warehouse.at(db, lock_timeout)
    analysis = read_settings(warehouse.path, {"analysis": analysis}).analysis
    # A run that is sampling counts on the results that it will reuse.
    with turn(warehouse):
        enter_failures(warehouse)
        work = warehouse.work
        staged, sampled = work / "staged", sampled_folder(warehouse, analysis).parent
        for left in work / DAMAGED, staged, sampled, *work.glob("*.part"):
            remove(left)
        staged.mkdir()
        try:
            pruned, kept = prune_runs(warehouse, analysis, keep, HISTORY, partial(_trim, staged))
        finally:
            remove(staged)
        with suppress(InputError):  # sources are named, though they can't be read from here
            prune_sources(warehouse, are_any_named=bool(read_sources(warehouse.path)))
        rewrite(warehouse)
    if not pruned + kept:
        raise InputError(f"The analysis {analysis} has no runs. Name another with --analysis.")
    if keep:
        print(f"Pruned {counted(pruned, 'run')} of the analysis {analysis}, and kept {kept:,}.")
    else:
        print(f"Removed the analysis {analysis}, with its {counted(pruned, 'run')}.")


def _trim(folder: Path, connection: Connection, kept: Sequence[Run]) -> None:
    staging = open_staging(connection, Settings.stored(kept[0].settings), folder)
    for model in MODELS:
        model.forget(staging, kept[-1].run_id)
