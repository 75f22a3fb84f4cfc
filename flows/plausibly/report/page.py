"""From findings to the page. Users' text is escaped by Jinja, or set as text by the scripts."""

import base64
import hashlib
import json
from operator import itemgetter
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps

from plausibly.errors import InputError
from plausibly.files import put_copy_in_place, refuse_address, scratch_in
from plausibly.models.registry import MODELS
from plausibly.report.findings import Findings, read_findings
from plausibly.settings import Settings, changed_options
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.sql import CLEAR
from plausibly.wording import counted, printable

_HERE = Path(__file__).parent
_SCRIPTS = ("charts", "cases")
# These keep the page under 5 MB whatever the warehouse holds.
CASE_BYTES, LONGEST_TEXT = 3_500_000, 240


def write_report(warehouse: Warehouse, analysis: str, path: Path) -> int:
    """Write the page, whole or not at all. Return the id of the run that it shows."""
    refuse_address("--output", path)
    if path.is_dir() or (path.exists() and path.suffix.lower() not in (".html", ".htm")):
        raise InputError(
            f"{path} exists and is no HTML file, so it won't be replaced. Give --output a name "
            "ending in .html."
        )
    findings = read_findings(warehouse, analysis)
    page = _render(findings, warehouse.path.stem)
    with scratch_in(path.resolve().parent) as scratch:
        (file := scratch / "report.part").write_text(page, "utf-8", "backslashreplace", newline="")
        put_copy_in_place(file, path.resolve(), warehouse.path)
    return findings.run.run_id


def _render(findings: Findings, name: str) -> str:
    tables = _clipped(findings.tables)
    tables["cases"] = sorted(_within_budget(tables["cases"]), key=itemgetter("place"))
    run, previous = findings.run, findings.previous
    settings = Settings.stored(run.settings).model_dump()
    before = json.loads(previous.settings) if previous else {}
    scripts = [(_HERE / f"{js}.js").read_text("utf-8") for js in _SCRIPTS]
    options = dict.fromkeys(name for model in MODELS for name in model.options.model_fields)

    environment = Environment(
        loader=FileSystemLoader(_HERE), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {
        "counted": counted,
        "number": "{:,}".format,
        "percent": _percent,
        "chance": _chance,
    }
    return environment.get_template("page.html").render(
        tables | {"totals": tables["totals"][0]},
        name=name,
        analysis=findings.analysis,
        run=run,
        previous=previous,
        failure=findings.failure,
        settings=settings,
        new_options=changed_options(before, settings, options),
        clear=CLEAR,
        data=_as_json({name: tables[name] for name in ("cases", "spread", "models")}),
        scripts={_digest(script): script for script in scripts},
    )


def _clipped(value: Any) -> Any:  # noqa: ANN401
    match value:
        case str():
            text = printable(" ".join(value[:LONGEST_TEXT].split()))
            return text + "…" * (len(value) > LONGEST_TEXT)
        case dict():
            return {key: _clipped(part) for key, part in value.items()}
        case list() | tuple():
            return [_clipped(part) for part in value]
    return value


def _within_budget(cases: list[object]) -> list[Any]:
    size = 0
    for n, case in enumerate(cases):
        if (size := size + len(_as_json(case).encode())) > CASE_BYTES:
            return cases[:n]
    return cases


def _as_json(value: object) -> str:
    return htmlsafe_json_dumps(value, ensure_ascii=False, separators=(",", ":"))


def _digest(script: str) -> str:
    """Name a script for the page's security policy, which lets no other run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _percent(share: float | None, decimals: int = 0) -> str:
    return "\N{EN DASH}" if share is None else f"{share:.{decimals}%}"


def _chance(chance: float | None) -> str:
    """Never round a doubt away."""
    if chance is None or 0.005 <= chance < 0.995:
        return _percent(chance)
    return "<1%" if chance < 0.5 else ">99%"
