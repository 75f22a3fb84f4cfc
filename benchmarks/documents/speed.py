"""The whole command's cost, beside that of the last release."""

import os
from collections.abc import Sequence
from pathlib import Path

import duckdb

from benchmarks.commands import OURS, plausibly
from benchmarks.documents.tasks import CORPORA, EMBED, EMBEDDED, Task, run
from benchmarks.figures import Part, Row, Target, apart
from benchmarks.release import unpack_release

REPEATS = 2


def speed(folder: Path, data: Path) -> Part:
    """First runs, with five labels a class. Embeddings come in a column, so both get the same."""
    programs = {"now": OURS, "release": unpack_release(folder / "release")}
    rows: list[Row] = []
    targets = []
    for name in CORPORA:
        run(source := folder / f"{name}.duckdb", Task.read(data / name), *EMBED)
        apart(_write_embedded, source, embedded := folder / "embedded.parquet")
        for way, file in ("words", data / name / "documents.csv"), ("embeddings", embedded):
            tries: dict[str, list[tuple[float, float, float]]] = {who: [] for who in programs}
            for repeat in range(REPEATS):
                for who, program in programs.items():
                    place = folder / f"{name}-{way}-{who}-{repeat}"
                    tries[who].append(_first_run(place, file, program))
            best = {who: min(costs) for who, costs in tries.items()}
            row: dict[str, object] = {"corpus": f"{name}, {way}"}
            for at, unit in enumerate(("CPU s", "s", "MB")):
                row |= {f"{who} {unit}": cost[at] for who, cost in best.items()}
            rows.append(row)
            ratio = best["now"][0] / best["release"][0]
            targets.append(Target(f"CPU time over the release's: {name}, {way}", ratio, most=1))
    return {"the whole command": rows}, targets


def _first_run(place: Path, file: Path, program: Sequence[object]) -> tuple[float, float, float]:
    """Return the CPU seconds, the seconds and the peak MB of a run that has nothing compiled."""
    place.mkdir()
    plausibly(db := place / "warehouse.duckdb", "load", "documents", file, program=program)
    before = os.times()
    cost = plausibly(db, "run", "--direct", program=program)
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system, cost.seconds, cost.megabytes


def _write_embedded(source: Path, file: Path) -> None:
    with duckdb.connect(source, read_only=True) as connection:
        connection.sql(EMBEDDED).write_parquet(str(file))
