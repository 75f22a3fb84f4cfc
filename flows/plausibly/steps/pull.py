"""Pull: read and clean the input, and fix the batches before any is sampled."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from plausibly.settings import Device
from plausibly.steps.attempt import Attempt
from plausibly.steps.batch import Batch
from plausibly.steps.corpus import StagedCorpus
from plausibly.warehouse.documents import DocumentTally, check_documents, stage_documents
from plausibly.warehouse.exports import check_destination
from plausibly.warehouse.groups import Split, split_cases
from plausibly.warehouse.migrations import migrate
from plausibly.warehouse.predictions import PredictionTally, check_predictions
from plausibly.warehouse.runs import Run, last_runs
from plausibly.warehouse.staging import Tally, check_inputs, stage
from plausibly.warehouse.views import check_names
from plausibly.wording import counted

log = logging.getLogger(__name__)

# Rows of rankings in a batch: enough to fill the device, few enough to keep memory flat.
BATCH_ROWS = {"cpu": 2**14, "gpu": 2**18}
# A batch is smaller where its rows times --keep-draws would pass this.
BATCH_DRAWS = 2**24
# The packages that the numbers depend on.
SAMPLING_CODE = ("plausibly", "jax", "jaxlib", "numpy")


@dataclass(frozen=True)
class Plan:
    """What a run has to do."""

    tally: Tally
    splits: list[Split]
    batches: list[Batch]
    documents: DocumentTally
    corpus: StagedCorpus | None  # None if the documents need no labelling
    predictions: PredictionTally
    device: Device
    previous: Run | None


def pull(attempt: Attempt, find_device: Callable[[], Device]) -> Plan:
    """Stage the cleaned input in the work folder, and close the warehouse again.

    The device is asked for late, so that JAX can load meanwhile.
    """
    settings = attempt.settings
    if settings.export:
        check_destination(
            attempt.warehouse, Path(settings.export).expanduser(), settings.export_format
        )
    with attempt.warehouse.open() as connection:
        migrate(connection)
        for name in check_names(connection, settings.analysis):
            log.warning(
                "%s.%s exists, and Plausibly did not make it, so its own is not published. Rename "
                "yours, or publish to another schema with --analysis NAME.",
                *(settings.analysis, name),
            )
        previous = last_runs(connection, settings.analysis, 1, "published")
        tally = check_inputs(connection, settings, attempt.staged)
        splits = split_cases(connection)
        documents = check_documents(connection, settings)
        predictions = check_predictions(connection, attempt.staged)
        device = find_device()
        batch_rows = min(BATCH_ROWS[device], BATCH_DRAWS // max(settings.keep_draws, 1))
        keys = stage(connection, tally.rankings, batch_rows)
        if documents.to_label(settings):
            stage_documents(connection, attempt.staged)

    # Work left by an earlier attempt is only as good as new if the same code sampled it.
    code = repr([device, *map(version, SAMPLING_CODE)])

    def target(key: str) -> Path:
        return attempt.sampled / hashlib.sha256((key + code).encode()).hexdigest()

    batches = [
        Batch(
            name=f"sample {nth} of {len(keys)}: {counted(n_cases, 'case')}",
            number=number,
            size=n_cases,
            n_labels=tally.labels,
            source=file,
            target=target(key).with_suffix(".parquet"),
        )
        for nth, (number, key, n_cases, file) in enumerate(keys, start=1)
    ]
    corpus = None
    if size := documents.to_label(settings):
        content, sampled = documents.content_hash, [batch.target for batch in batches]
        corpus = StagedCorpus(size, content, attempt.staged, sampled, target(content))
    last = previous[0] if previous else None
    return Plan(tally, splits, batches, documents, corpus, predictions, device, last)
