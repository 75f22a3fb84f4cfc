"""From findings to the page. Users' text is escaped by Jinja, or set as text by the scripts."""

import base64
import gzip
import hashlib
import json
from pathlib import Path

import polars as pl
import polars.selectors as cs
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from plausibly.errors import InputError
from plausibly.files import put_copy_in_place, refuse_address, scratch_in
from plausibly.models.registry import MODELS
from plausibly.report.checks import CHECKS
from plausibly.report.contents import Entry, contents
from plausibly.report.findings import Findings, read_findings
from plausibly.settings import Settings, changed_options
from plausibly.spreadsheets import FORMULA, PLAIN_NUMBER
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.sql import CLEAR
from plausibly.wording import counted

_HERE = Path(__file__).parent
_SCRIPTS = (
    *("elements", "numbers", "search", "filters", "tables", "saving", "places", "lists"),
    *("charts", "matrix", "timeline", "columns", "absences", "cases", "labels", "documents"),
    *("issues", "readers", "confusions", "models", "checks", "leaderboards", "history", "scores"),
    *("raters", "estimates", "overlaps", "work", "main"),
)
# Numbers are cut off at this many decimals, not rounded. So the page rounds each only once, and
# each is on the same side of a threshold as in SQL.
_DECIMALS = 5


def write_report(
    warehouse: Warehouse,
    analysis: str,
    path: Path,
    since: int | None = None,
    *,
    texts: bool = False,
) -> int:
    """Write the page, whole or not at all. Return the id of the run that it shows."""
    refuse_address("--output", path)
    if path.is_dir() or (path.exists() and path.suffix.lower() not in (".html", ".htm")):
        raise InputError(
            f"{path} exists and is no HTML file, so it won't be replaced. Give --output a name "
            "ending in .html."
        )
    findings = read_findings(warehouse, analysis, since, texts=texts)
    page = _render(findings, warehouse.path.stem, texts)
    with scratch_in(path.resolve().parent) as scratch:
        (file := scratch / "report.part").write_text(page, "utf-8", "backslashreplace", newline="")
        put_copy_in_place(file, path.resolve(), warehouse.path)
    return findings.run.run_id


def _render(findings: Findings, name: str, has_texts: bool) -> str:
    settings = Settings.stored(findings.run.settings).model_dump()
    before = json.loads(findings.earlier.settings) if findings.earlier else {}
    scripts = [(_HERE / "scripts" / f"{script}.js").read_text("utf-8") for script in _SCRIPTS]
    options = dict.fromkeys(name for model in MODELS for name in model.options.model_fields)
    entries = contents(findings)

    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {"counted": counted, "number": "{:,}".format, "chance": _chance}
    return environment.get_template("page.html").render(
        vars(findings),
        name=name,
        settings=settings,
        new_options=changed_options(before, settings, options),
        clear=CLEAR,
        has={name for name, rows in findings.lists.items() if len(rows)},
        has_texts=has_texts,
        entries=entries,
        data=_packed(findings, name, entries),
        scripts={_digest(script): script for script in scripts},
    )


def _packed(findings: Findings, name: str, entries: list[Entry]) -> str:
    """Return the lists, by column, as JSON that is gzipped and in Base64."""
    size = cs.float().abs()
    nearest = size.round(_DECIMALS)
    below = (nearest - 10**-_DECIMALS).round(_DECIMALS)
    cut = pl.when(size.is_finite()).then(
        pl.when(nearest > size).then(below).otherwise(nearest) * cs.float().sign()
    )
    data = {
        "lists": {
            key: rows.cast({cs.float() | cs.decimal(): pl.Float64})
            .with_columns(cut)
            .to_dict(as_series=False)
            for key, rows in findings.lists.items()
        },
        "entries": [entry._asdict() for entry in entries],
        "checkNames": {key: check._asdict() for key, check in CHECKS.items()},
        "name": name if findings.analysis == "main" else f"{name}-{findings.analysis}",
        "run": findings.run.run_id,
        "clear": CLEAR,
        "leftOut": findings.left_out,
        "schema": "" if findings.analysis == "main" else f"{findings.analysis}.",
        "since": findings.earlier and findings.earlier.run_id,
        "isLearned": findings.totals.is_learned,
        "formula": f"^(?!(?:{PLAIN_NUMBER})$)(?:{FORMULA})",
    }
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _digest(script: str) -> str:
    """Name a script for the page's security policy, which lets no other run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _chance(chance: float) -> str:
    """Write a chance as a whole percentage, but never round a doubt away."""
    if chance in (0, 1) or 0.005 <= chance < 0.995:
        return f"{int(100 * chance + 0.5)}%"
    return "<1%" if chance < 0.5 else ">99%"
