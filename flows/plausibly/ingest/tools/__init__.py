"""Labelling tools' exports, one module a tool."""

from plausibly.errors import InputError
from plausibly.ingest.formats.table import Table
from plausibly.ingest.reading import MisfitError, Reading
from plausibly.ingest.tools.argilla import Argilla
from plausibly.ingest.tools.crowdflower import CrowdFlower
from plausibly.ingest.tools.doccano import Doccano
from plausibly.ingest.tools.export import Export
from plausibly.ingest.tools.label_studio import LabelStudio
from plausibly.ingest.tools.mturk import MTurk
from plausibly.ingest.tools.prodigy import Prodigy
from plausibly.ingest.tools.sagemaker import SageMaker
from plausibly.ingest.tools.toloka import Toloka
from plausibly.ingest.tools.zooniverse import Zooniverse

# Of those that recognise a file, the first reads it.
TOOLS: list[type[Export]] = [
    Zooniverse,
    Toloka,
    CrowdFlower,
    MTurk,
    LabelStudio,
    Argilla,
    Prodigy,
    Doccano,
    SageMaker,
]


def named_tool(reading: Reading) -> type[Export] | None:
    """Return the tool that --format names."""
    return next((tool for tool in TOOLS if tool.name == (reading.format or "").lower()), None)


def find_tool(table: Table, reading: Reading) -> type[Export] | None:
    """Return the tool that --format names, or whose export this is if no option says otherwise."""
    if tool := named_tool(reading):
        if reading.table not in tool.tables:
            names = ", ".join(target.name for target in tool.tables)
            raise InputError(f"{tool.title} exports give {names}. Load those.")
        if reading.layout.is_wide:
            raise InputError(
                f"{tool.title} exports have a layout of their own. Leave out --layout."
            )
        return tool
    is_steered = "layout" in reading.options and not reading.layout.fits_exports
    is_steered |= any(reading.column.get(name, name) != name for name in ("label", "rating"))
    if is_steered or not (tool := _recognised(table, reading)):
        return None
    # A table that needs no readers is not overruled where all its rows count, and it has its ids.
    unit = {*reading.table.unit}
    is_fitted = "reader_id" not in unit and unit & {*reading.column, *table.headers}
    return None if tool.is_plain(table.headers) and is_fitted else tool


def doubt_tool(table: Table, reading: Reading) -> list[MisfitError]:
    """Warn of an export that is read as an ordinary table, though some of its rows are no votes."""
    tool = _recognised(table, reading)
    if not tool or tool.is_plain(table.headers):
        return []
    message = (
        f"{table.name} looks like an export of {tool.title}. Read by its columns, any skipped or "
        f"rejected answers count. --format {tool.name} leaves them out."
    )
    return [MisfitError(message)]


def _recognised(table: Table, reading: Reading) -> type[Export] | None:
    for tool in (tool for tool in TOOLS if reading.table in tool.tables):
        if tool.may_have({*(written := tool.as_written(table)).headers}):
            _, records = next(iter(written.records()), ((), ()))
            if any(map(tool.wrote, records[:100])):
                return tool
    return None
