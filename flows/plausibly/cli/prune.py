"""plausibly prune"""

from plausibly.cli.options import Analysis, Db, LockTimeout
from plausibly.errors import InputError
from plausibly.files import remove
from plausibly.models.registry import HISTORY
from plausibly.pipeline.attempt import enter_failures, sampled_folder, turn
from plausibly.pipeline.damage import DAMAGED
from plausibly.settings import read_settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
from plausibly.warehouse.pruning import prune_runs
from plausibly.wording import counted


def prune(
    *,
    keep: int,
    analysis: Analysis = None,
    db: Db = None,
    lock_timeout: LockTimeout = LOCK_TIMEOUT,
) -> None:
    """Forget all but an analysis's last published runs. The input tables are never touched.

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
        pruned, kept = prune_runs(warehouse, analysis, keep, HISTORY)
        remove(warehouse.work / DAMAGED)
        if not keep:
            remove(sampled_folder(warehouse, analysis))
    if keep:
        print(f"Pruned {counted(pruned, 'run')} of the analysis {analysis}, and kept {kept:,}.")
    else:
        print(f"Removed the analysis {analysis}, with its {counted(pruned, 'run')}.")
