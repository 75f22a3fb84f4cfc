"""The review queue, or the cases that need gold, as tasks for Label Studio."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any
from xml.sax.saxutils import quoteattr

from plausibly.errors import InputError
from plausibly.files import put_copy_in_place, scratch_in
from plausibly.ingest.tables import DOCUMENTS
from plausibly.settings import Settings
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.migrations import as_if_current
from plausibly.warehouse.runs import last_published
from plausibly.warehouse.staging import Staging
from plausibly.wording import printable

_MOST_CHOICES = 15
_CONFIG = """\
<View>
  <Text name="text" value="$text"/>
{controls}
</View>
"""


def write_tasks(
    warehouse: Warehouse, analysis: str, path: Path, *, preselect: bool, gold_plan: int | None
) -> tuple[int, int]:
    """Write one .json file, or a folder with the project's config too. Return the run and count."""
    with as_if_current(warehouse) as connection, TemporaryDirectory(prefix="plausibly-") as folder:
        if not (run := last_published(connection, analysis)):
            raise InputError(
                f"The analysis {analysis} has published nothing to export. Use `plausibly run`, or "
                "name another with --analysis."
            )
        run_id, sources = run.run_id, Settings.stored(run.settings).sources
        staging = Staging(connection, analysis, Path(folder), sources=sources)
        file = "report/tasks" if gold_plan is None else "report/planned_tasks"
        queue = staging.records(file, documents=staging.read(DOCUMENTS), n=gold_plan)
        scales = [] if gold_plan is None else staging.records("report/scales")
        labels = [label for (label,) in staging.rows("report/choices")]
    tasks = json.dumps(
        [_task(run_id, row, preselect) for row in queue], ensure_ascii=False, indent=1
    )
    controls = [_choices("label", labels)] * bool(labels or not scales) + [*map(_question, scales)]
    config = _CONFIG.format(controls="\n".join(controls))
    files = {path: tasks}
    if path.suffix.lower() != ".json":
        files = {path / "tasks.json": tasks, path / "config.xml": config}
    for target, text in files.items():
        if target.is_dir() or target.parent.is_file():
            raise InputError(f"{path} is taken. Export to a folder, or to a name ending in .json.")
        with scratch_in(target.parent) as scratch:
            (finished := scratch / "tasks.part").write_text(text, "utf-8")
            put_copy_in_place(finished, target.resolve(), warehouse.path)
    return run_id, len(queue)


def _choices(name: str, values: Sequence[str]) -> str:
    lines = [f"    <Choice value={quoteattr(printable(value))}/>" for value in values]
    opening = f'  <Choices name={quoteattr(printable(name))} toName="text" choice="single">'
    return "\n".join([opening, *lines, "  </Choices>"])


def _question(scale: SimpleNamespace) -> str:
    name = quoteattr(printable(scale.question))
    control = _choices(scale.question, [*dict.fromkeys(scale.names)])
    if len(scale.names) > _MOST_CHOICES:
        ends = f'min="{scale.names[0]}" max="{scale.names[-1]}"'
        control = f'  <Number name={name} toName="text" {ends}/>'
    return f"  <Header value={name}/>\n{control}"


def _task(run_id: int, row: SimpleNamespace, preselect: bool) -> dict[str, Any]:
    """`load` finds the id again in the task's data, so that answers join their case or document."""
    data = {f"{row.kind}_id": row.id, "text": row.text or row.id, "reason": row.reason}
    data |= {"priority": row.priority, "round": f"review {run_id}"}
    if not preselect:
        return {"data": data}
    control = {"from_name": "label", "to_name": "text", "type": "choices"}
    prediction = {
        "model_version": f"plausibly run {run_id}",
        "score": row.certainty,
        "result": [control | {"value": {"choices": [row.label]}}],
    }
    return {"data": data, "predictions": [prediction]}
