"""Rewrite the parts of the manual that follow from the code. `make docs` runs this."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from plausibly.models.registry import OUTPUTS
from plausibly.settings import Settings
from plausibly.warehouse.marts import marts

DOCS = Path(__file__).parent
_PLACEHOLDERS = {int: " N", float: " X", str: " NAME", bool: "", list[str]: " PATTERN"}


def options() -> Iterator[str]:
    """Yield the table of a run's options."""
    yield "| Option | Default | Meaning |\n|---|---|---|"
    for name, field in Settings.model_fields.items():
        default = str(field.default).removesuffix(".0")
        shown = {"False": "off", "None": "none", "[]": "none"}.get(default, f"`{default}`")
        yield f"| `--{name.replace('_', '-')}{_values(field)}` | {shown} | {field.description} |"


def _values(field: FieldInfo) -> str:
    kind = field.annotation
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    if get_origin(kind) is Literal:
        return " " + r"\|".join(get_args(kind))
    return _PLACEHOLDERS[kind]  # type: ignore[index]


def outputs(kind: str) -> Iterator[str]:
    """Yield a section for each view, or for each macro."""
    for mart in (marts()[name] for name in OUTPUTS if marts()[name].kind == kind):
        call = f"`{mart.name}({mart.parameters})`. " if mart.parameters else ""
        yield f"\n### {mart.name}\n\n{call}{mart.grain}"
        if columns := {name: text for name, text in mart.columns.items() if name != "run_id"}:
            yield "\n| Column | Holds |\n|---|---|"
            yield from (
                f"| `{name}`{' (key)' * (name in mart.key)} | {text} |"
                for name, text in columns.items()
            )


def generated(page: Path) -> str:
    """Return the page, with the text between each pair of markers written afresh."""
    parts = {"options": options(), "views": outputs("view"), "macros": outputs("macro")}

    def fill(found: re.Match[str]) -> str:
        body = "\n".join(parts[found[2]]).strip()
        return f"{found[1]}\n\n{body}\n\n{found[3]}"

    markers = r"(<!-- `make docs` writes the (\w+) -->).*?(<!-- end -->)"
    return re.sub(markers, fill, page.read_text("utf-8"), flags=re.DOTALL)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(generated(path), "utf-8")
