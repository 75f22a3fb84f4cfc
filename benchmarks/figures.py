"""What every benchmark shares: its options, and its figures as a table and as JSON."""

import argparse
import json
import multiprocessing
import os
import platform
import re
import resource
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")
Row = Mapping[str, object]


class Target(NamedTuple):
    """A figure, and the least or the most that it should be."""

    name: str
    found: float
    least: float | None = None
    most: float | None = None

    @property
    def met(self) -> bool:
        """Whether the figure is within its bounds."""
        least, most = (self.found if bound is None else bound for bound in (self.least, self.most))
        return bool(least <= self.found <= most)


Part = tuple[dict[str, list[Row]], list[Target]]


def options(description: str | None, name: str) -> argparse.ArgumentParser:
    """Return a parser with the options that all have."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--json", type=Path, default=Path(f"build/{name}.json"))
    return parser


def run_parts(description: str | None, name: str, *parts: Callable[[Path, Path], Part]) -> None:
    """Report every part, or those that are named. Each gets a scratch folder and the data."""
    named = {part.__name__: part for part in parts}
    parser = options(description, name)
    parser.add_argument("--shared", type=shared_folder, default="../shared")
    parser.add_argument("--parts", nargs="+", choices=named, default=list(named))
    given = parser.parse_args()
    tables: dict[str, list[Row]] = {}
    targets: list[Target] = []
    with tempfile.TemporaryDirectory() as folder:
        for part in given.parts:
            its_tables, its_targets = named[part](Path(folder), given.shared / "data")
            tables |= its_tables
            targets += its_targets
    report(given.json, tables, targets)


def shared_folder(text: str) -> Path:
    """Check the folder that has the public data and the original programs."""
    if not Path(text, "data").is_dir():
        raise argparse.ArgumentTypeError(f"{text}/data is missing; name its parent folder")
    return Path(text)


def apart(work: Callable[..., Result], *arguments: object) -> Result:
    """Call a function in a new process, which has compiled nothing and has a peak of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def megabytes(usage: resource.struct_rusage) -> float:
    """Return a process's peak resident memory."""
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def machine() -> str:
    """Describe where the figures come from."""
    described = Path("/proc/cpuinfo")
    model = described.exists() and re.search(r"model name\s*: (.+)", described.read_text())
    return (
        f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"Python {platform.python_version()}, JAX {version('jax')}"
    )


def report(path: Path, tables: Mapping[str, Sequence[Row]], targets: Sequence[Target]) -> None:
    """Print the tables and write them as JSON. Exit with 1 if a target is missed."""
    tables = {**tables, "targets": [target._asdict() | {"met": target.met} for target in targets]}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"machine": machine(), **tables}, indent=2, default=float), "utf-8")
    print(machine())
    for title, rows in tables.items():
        names = list(dict.fromkeys(name for row in rows for name in row))
        lines = [[title, *names[1:]], *([_shown(row.get(name)) for name in names] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        print()
        for first, *rest in lines:
            print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), sep="  ")
    print(f"\nWritten to {path}.")
    if missed := [target.name for target in targets if not target.met]:
        raise SystemExit(f"Missed: {'; '.join(missed)}.")


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)
