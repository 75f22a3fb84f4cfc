"""Dealing each model's changed units into batches, by their content alone."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from plausibly.models.protocol import Device, Model, Tables, Work
from plausibly.pipeline.attempt import Attempt
from plausibly.pipeline.jobs import Job, StagedLink, Task, scan
from plausibly.pipeline.stage import Stage
from plausibly.version import sampling_versions
from plausibly.warehouse.saved import MOST_PARTS, Parts, table_file
from plausibly.warehouse.sql import identifiers
from plausibly.warehouse.staging import Link, Staging
from plausibly.wording import counted

# Rows in a batch: enough to fill the device, few enough to keep memory flat.
BATCH_ROWS = {"cpu": 2**16, "gpu": 2**18}
# The rows of so many batches are sorted together. Each such part reads all the rows once.
BATCHES_IN_A_PART = 16


@dataclass(frozen=True)
class Step:
    """A model's `prepare`, `learn` or `infer`, and its batches."""

    model: Model[Any]
    work: Work
    jobs: list[Job]
    infers: bool


def plan_steps(
    attempt: Attempt, staging: Staging, stages: Sequence[Stage], device: Device
) -> list[Step]:
    """Return the steps in the order in which they must run, with their input in files."""
    steps: list[Step] = []
    for model, staged in stages:
        options = attempt.settings.options_of(model)
        for method, work in staged.works.items():
            if method == "infer" and staged.learn and staged.learn.units.rows.n_rows:
                history = staged.learn.units.history
                tables = work.learned or (history.name, *history.details)
                units = staged.learn.units.rows if history.key else None
                links = [staging.link(table, units) for table in tables]
                work = replace(work, links=[*work.links, *links])
            task = partial(Task, getattr(model, method), options, device)
            jobs = _jobs(attempt, staging, work, task, device, steps) if work.units.changed else []
            steps.append(Step(model, work, jobs, infers=method == "infer"))
    return steps


def _jobs(
    attempt: Attempt,
    staging: Staging,
    work: Work,
    task: Callable[[Tables], Task],
    device: Device,
    earlier: Sequence[Step],
) -> list[Job]:
    key, most = identifiers(work.units.history.key), BATCH_ROWS[device]
    batch_rows = min(most, work.most_rows or most)
    dealt = staging.save(
        "staging/batches/units", units=work.units.rows, key=key, batch_rows=batch_rows
    )
    batches = list(staging.rows("staging/batches/batches", dealt=dealt))
    parts = Parts("batch", min(len(batches) // BATCHES_IN_A_PART + 1, MOST_PARTS), batch_rows)
    dealt_rows = {
        name: staging.save("staging/batches/rows", parts, rows=rows, dealt=dealt, key=key).files
        for name, rows in work.rows.items()
    }
    shared = {name: staging.keep(table) for name, table in work.shared.items()}
    links = [_stage_link(staging, link, earlier) for link in work.links]

    def read(batch: int) -> Task:
        own = {
            name: scan(files[batch % len(files)]).filter(batch=batch).drop("batch")
            for name, files in dealt_rows.items()
        }
        tables = {name: rows.collect() for name, rows in own.items()}
        tables |= {name: scan(file).collect() for name, file in shared.items()}
        return task(tables | {link.table: link.read(own.values()) for link in links})

    # Work left by an earlier attempt is only as good as new if the same code sampled it.
    code = repr([work.units.history.name, device, sampling_versions()])
    return [
        Job(
            work.task.format(nth=nth, n=len(batches), size=counted(size, work.noun)),
            size,
            partial(read, batch),
            target=attempt.sampled / hashlib.sha256((content_hash + code).encode()).hexdigest(),
        )
        for nth, (batch, content_hash, size) in enumerate(batches, start=1)
    ]


def _stage_link(staging: Staging, link: Link, earlier: Sequence[Step]) -> StagedLink:
    sampled = [
        table_file(job.target, link.table)
        for step in earlier
        if link.table in (step.work.units.history.name, *step.work.units.history.details)
        for job in step.jobs
    ]
    wanted = staging.keep(link.wanted) if link.wanted else None
    return StagedLink(link.table, link.key, wanted, staging.keep(link.published), sampled)
