"""Prune: forget an analysis's older runs, and leave nothing of them on the disk."""

from contextlib import suppress

from plausibly.errors import InputError
from plausibly.files import remove, scratch_in
from plausibly.models.registry import HISTORY, MODELS
from plausibly.pipeline.attempt import SAMPLED, STAGED, enter_failures, turn
from plausibly.pipeline.damage import DAMAGED
from plausibly.pipeline.stage import open_staging
from plausibly.settings import Settings, read_sources
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.marts import drop_marts, drop_schema
from plausibly.warehouse.migrations import migrate
from plausibly.warehouse.pruning import count_runs, forget_runs, forget_sources
from plausibly.warehouse.rewriting import rewrite
from plausibly.warehouse.runs import last_runs


def prune_analysis(warehouse: Warehouse, analysis: str, keep: int) -> tuple[int, int]:
    """Keep the last `keep` published runs. Return how many runs went, and how many stay.

    Failed runs go with the published ones before them. Keeping none removes the views too.
    """
    work = warehouse.work
    # A run that is sampling counts on the results that it will reuse.
    with turn(warehouse):
        enter_failures(warehouse)
        for left in work / DAMAGED, work / STAGED, work / SAMPLED, *work.glob("*.part"):
            remove(left)
        with warehouse.open() as connection, scratch_in(work / STAGED) as folder:
            migrate(connection)
            before = count_runs(connection, analysis)
            kept = last_runs(connection, analysis, min(keep, before), "published")
            if len(kept) == keep:
                forget_runs(connection, HISTORY, analysis, kept[-1].run_id if kept else None)
            if kept:  # a result that stays may have parts that no kept run shows
                staging = open_staging(connection, Settings.stored(kept[0].settings), folder)
                for model in MODELS:
                    model.forget(staging, kept[-1].run_id)
            if before and not keep:
                drop_marts(connection, analysis)
            with suppress(InputError):  # sources are named, though they can't be read from here
                forget_sources(connection, are_any_named=bool(read_sources(warehouse.path)))
            after = count_runs(connection, analysis)
        remove(work / STAGED)
        if before and not keep:
            with warehouse.open() as connection:
                drop_schema(connection, analysis)
        rewrite(warehouse)
    return before - after, after
