"""plausibly prune"""

from plausibly.cli.options import Analysis, Db, LockTimeout
from plausibly.errors import InputError
from plausibly.pipeline.prune import prune_analysis
from plausibly.settings import read_settings
from plausibly.warehouse.connection import LOCK_TIMEOUT, Warehouse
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
    pruned, kept = prune_analysis(warehouse, analysis, keep)
    if not pruned + kept:
        raise InputError(f"The analysis {analysis} has no runs. Name another with --analysis.")
    if keep:
        print(f"Pruned {counted(pruned, 'run')} of the analysis {analysis}, and kept {kept:,}.")
    else:
        print(f"Removed the analysis {analysis}, with its {counted(pruned, 'run')}.")
