"""The whole command's cost, beside that of the last release."""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from benchmarks.commands import OURS, Cost, plausibly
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
            tries: dict[str, list[Cost]] = {who: [] for who in programs}
            for repeat in range(REPEATS):
                for who, program in programs.items():
                    place = folder / f"{name}-{way}-{who}-{repeat}"
                    tries[who].append(_first_run(place, file, program))
            best = {who: min(own, key=lambda cost: cost.cpu_seconds) for who, own in tries.items()}
            rows += [{"run": f"{name}, {way}, {who}"} | best[who]._asdict() for who in best]
            ratio = best["now"].cpu_seconds / best["release"].cpu_seconds
            targets.append(Target(f"CPU time over the release's: {name}, {way}", ratio, most=1))
    return {"the whole command": rows}, targets


def _first_run(place: Path, file: Path, program: Sequence[object]) -> Cost:
    place.mkdir()
    plausibly(db := place / "warehouse.duckdb", "load", "documents", file, program=program)
    return plausibly(db, "run", "--direct", program=program)


def _write_embedded(source: Path, file: Path) -> None:
    with duckdb.connect(source, read_only=True) as connection:
        connection.sql(EMBEDDED).write_parquet(str(file))
