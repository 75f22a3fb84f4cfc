"""Whole commands, each in turn with the last release's, and a million cases beside crowd-kit."""

import json
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from statistics import median

from benchmarks.commands import OURS, Cost, plausibly
from benchmarks.crowd.peers import run_peers
from benchmarks.crowd.trials import TrialWarehouse
from benchmarks.figures import Part, Row, Target, apart, run_parts
from benchmarks.growth import time_study
from benchmarks.release import unpack_release
from benchmarks.study import RELIABILITY

_TURNS, _RANKED, _VOTED = 5, 200_000, 1_000_000


def small(folder: Path, data: Path) -> Part:
    """Dermatology under a flat prior, where starting up is much of the time."""
    run = "run", "--direct", "--reliability", RELIABILITY
    programs = {"ours": OURS, "release": unpack_release(folder / "code")}
    turns: dict[str, list[list[Cost]]] = {name: [] for name in programs}
    for _ in range(_TURNS):
        for name, program in programs.items():
            (own := folder / name).mkdir()
            db = own / "warehouse.duckdb"
            for kind in "labels", "rankings":
                plausibly(db, "load", kind, data / "dermatology" / f"{kind}.csv", program=program)
            commands = run, (*run, "--full"), run
            turns[name].append([plausibly(db, *words, program=program) for words in commands])
            shutil.rmtree(own)
    ours, release = (
        [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*own, strict=True)]
        for own in turns.values()
    )
    aims = {"The first run": 1.5, "With its programs compiled": None, "With nothing to do": 2}
    return _beside("dermatology", aims, ours, release)


def large(folder: Path, _: Path) -> Part:
    """Rankings that are all different, under a flat prior."""
    split = folder / "split.json"
    programs = {"ours": OURS, "release": unpack_release(folder / "code")}
    costs = []
    for name, program in programs.items():
        (own := folder / name).mkdir()
        time_study(own, _RANKED // 10, "--no-learn", program=program)  # this compiles
        found = time_study(own, _RANKED, "--no-learn", program=program)
        costs.append([found[command] for command in ("run", "change", "report")])
    aims = dict.fromkeys(("Every case", "Then 100 changed cases", "The report"), 2.0)
    tables, targets = _beside(f"{_RANKED:,} cases", aims, *costs)

    timed = sys.executable, "-m", "benchmarks.host", split
    db = folder / "ours" / "warehouse.duckdb"
    plausibly(db, "run", "--direct", "--no-learn", "--full", program=timed)
    spent = {name: 1e6 * s / _RANKED for name, s in json.loads(split.read_text()).items()}
    tables["CPU time for one case"] = [{"of": name, "µs": part} for name, part in spent.items()]
    return tables, [
        *targets,
        Target("Times the release's memory", costs[0][0].megabytes / costs[1][0].megabytes, most=1),
        Target("Host µs a case, over all cores", spent["host"] / (os.cpu_count() or 1), most=60),
    ]


def votes(folder: Path, _: Path) -> Part:
    """A first run with no options on five votes a case, against Dawid-Skene's fit alone."""
    (study := folder / "votes").mkdir()
    apart(_write_votes, study)
    trial = TrialWarehouse(study, "votes")
    trial.load("rankings", study / "rankings.csv.gz")
    cost = trial.run()
    ((peer, seconds),) = apart(run_peers, study, ["Dawid-Skene"]).values()
    rows: list[Row] = [
        {"method": "Plausibly"} | cost._asdict() | apart(trial.scores, study)._asdict(),
        {"method": "Dawid-Skene", "seconds": seconds} | peer._asdict(),
    ]
    faster = Target("Times as fast as Dawid-Skene", seconds / cost.seconds, least=1)
    return {f"{_VOTED:,} cases of votes": rows}, [faster]


def _beside(
    study: str, aims: Mapping[str, float | None], ours: list[Cost], release: list[Cost]
) -> Part:
    rows: list[Row] = []
    targets = []
    for (name, aim), own, other in zip(aims.items(), ours, release, strict=True):
        rows.append(
            {"command": name, "s": own.seconds, "MB": own.megabytes}
            | {"the release's s": other.seconds, "its MB": other.megabytes}
        )
        targets.append(Target(f"{name}: times as fast", other.seconds / own.seconds, least=aim))
    return {study: rows}, targets


def _write_votes(study: Path) -> None:
    import polars as pl

    from sampler_core.crowd.simulate import simulate_votes

    habits = [0.6, 0.7, 0.8, 0.8, 0.9] * 1000
    found = simulate_votes(habits, 4, answers=5 * _VOTED // len(habits), readers_a_case=5)
    rows = pl.DataFrame({"case_id": found.case, "reader_id": found.reader, "label": found.label})
    truth = pl.DataFrame({"label": found.truth}).with_row_index("case_id")
    for name, table in ("rankings", rows), ("truth", truth):
        table.write_csv(study / f"{name}.csv.gz", compression="gzip")


if __name__ == "__main__":
    run_parts(__doc__, "speed", small, large, votes)
