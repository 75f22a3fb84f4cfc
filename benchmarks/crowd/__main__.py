"""Learning across cases, on eleven crowd studies and on dermatology, beside crowd-kit."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any, TypeVar

from benchmarks.crowd import trials
from benchmarks.crowd.peers import run_peers
from benchmarks.crowd.scores import Scores
from benchmarks.figures import Part, Row, Target, apart, run_parts

Found = TypeVar("Found")
# So many timings of each command, and so many draws of gold or of a simulation.
_TURNS, _DRAWS = 7, 5
# One draw of gold moves the mean calibration error by a fifth.
_GOLD_DRAWS = 12


def speed(folder: Path, data: Path) -> Part:
    """Whole commands, in turn with those under --no-learn; and dermatology's checks."""
    skin, websites = trials.TrialWarehouse(folder, "skin"), trials.TrialWarehouse(folder, "timed")
    for kind in "labels", "rankings":
        skin.load(kind, data / "dermatology" / f"{kind}.csv")
    websites.load("rankings", data / "crowd" / "websites" / "rankings.csv.gz")
    rows: list[Row] = []
    targets = []
    for name, trial in ("dermatology", skin), ("websites", websites):
        first = trial.run()
        _, *turns = [(trial.run("--no-learn"), trial.run()) for _ in range(1 + _TURNS)]
        flat, learned = (
            median(cost.seconds for cost in costs) for costs in zip(*turns, strict=True)
        )
        rows.append(
            {"study": name, "first s": first.seconds, "again s": learned, "--no-learn s": flat}
            | {"MB": turns[-1][1].megabytes}
        )
        targets.append(Target(f"Times --no-learn: {name}", learned / flat, most=1.5))
    checks = skin.ask("select name, claimed, observed, passed from fit_checks")
    targets += [
        *(Target("Dermatology: log loss", c[2], most=1.93) for c in checks if c[0] == "log_loss"),
        Target("Dermatology: checks passed", sum(check[3] for check in checks), least=3),
    ]
    names = "check", "claimed", "observed", "passed"
    of_checks: list[Row] = [dict(zip(names, check, strict=True)) for check in checks]
    return {"whole commands": rows, "dermatology's checks": of_checks}, targets


def growth(folder: Path, data: Path) -> Part:
    """Ten times the cases and the readers."""
    costs = {n: trials.grow(folder, n) for n in (500, 5000)}
    few, many = costs.values()
    rows: list[Row] = [{"cases": f"{10 * n:,}", "readers": n} | costs[n]._asdict() for n in costs]
    return {"growth": rows}, [
        Target("Times the time, at ten times the size", many.seconds / few.seconds, most=11),
        Target("Peak MB at ten times the size", many.megabytes, most=1500),
    ]


def accuracy(folder: Path, data: Path) -> Part:
    """No gold, beside the vote and the peers."""
    studies = _studies(data)
    found = {study.name: trials.label(folder, study) for study in studies}
    for study, peers in zip(studies, _in_pairs(partial(apart, run_peers), studies), strict=True):
        found[study.name] |= peers
    tables = {
        title: _with_mean(
            {"study": study}
            | {name: [*scores, seconds][at] for name, (scores, seconds) in methods.items()}
            for study, methods in found.items()
        )
        for at, title in enumerate([*Scores._fields, "seconds"])
    }
    means: dict[str, Any] = {title: rows[-1]["Plausibly"] for title, rows in tables.items()}
    worst = max(by["vote"][0].accuracy - by["Plausibly"][0].accuracy for by in found.values())
    return tables, [
        Target("Mean accuracy", means["accuracy"], least=0.838),
        Target("The most below the vote on any study", max(worst, 0.0), most=0.025),
        Target("Mean Brier score", means["brier"], most=0.258),
        Target("Mean calibration error", means["calibration"], most=0.08),
    ]


def gold(folder: Path, data: Path) -> Part:
    """The other cases, once a few have gold. Each figure is a mean over draws of those."""

    def try_draws(study: Path) -> dict[str, Any]:
        draws = [trials.label_with_gold(folder, study, seed) for seed in range(_GOLD_DRAWS)]
        return {"study": study.name} | Scores(*map(fmean, zip(*draws, strict=True)))._asdict()

    found, title = _in_pairs(try_draws, _studies(data)), f"with {trials.N_GOLD} gold"
    error = fmean(row["calibration"] for row in found)
    return {title: _with_mean(found)}, [Target(f"Mean calibration error {title}", error, most=0.05)]


def rare(folder: Path, data: Path) -> Part:
    """A simulated rare label, beside the vote and Dawid-Skene."""
    rows: list[dict[str, Any]] = []
    for seed in range(_DRAWS):
        study = trials.simulate_rare_label(folder, seed)
        found = trials.label(folder, study) | apart(run_peers, study, ["Dawid-Skene"])
        query = "select distinct base_rate from label_confusions where true_label = '1'"
        ((rate,),) = trials.TrialWarehouse(folder, study.name).ask(query)
        accuracies = {name: scores.accuracy for name, (scores, _) in found.items()}
        rows.append({"draw": str(seed)} | accuracies | {"base rate": rate})
    behind = max(row["Dawid-Skene"] - row["Plausibly"] for row in rows)
    return {"a 5% label": _with_mean(rows)}, [
        Target("A rare label: the most below Dawid-Skene", max(behind, 0.0), most=0.01),
        Target("A rare label: the highest base rate", max(r["base rate"] for r in rows), most=0.1),
    ]


def judges(folder: Path, data: Path) -> Part:
    """Models as judges, who err together, with some gold."""
    draws = _in_pairs(partial(trials.judge, folder, data / "judges"), range(_DRAWS))
    rows: list[Row] = [
        {"draw": str(seed), "first": found[0][0], "accuracy": found[0][1], "on gold": found[0][2]}
        | {"largest gap": max(abs(fitted - on_gold) for _, fitted, on_gold in found)}
        for seed, found in enumerate(draws)
    ]
    is_best = fmean(found[0][0].startswith("o1-mini") for found in draws)
    gap = max(abs(fitted - on_gold) for found in draws for _, fitted, on_gold in found)
    return {f"judges with {trials.JUDGES_GOLD} gold": rows}, [
        Target("Judges: share of draws with o1-mini first", is_best, least=1),
        Target("Judges: the furthest from their gold accuracy", gap, most=0.08),
    ]


def flags(folder: Path, data: Path) -> Part:
    """Simulated bad readers among honest ones."""
    sizes = 2, 5
    found = _in_pairs(partial(trials.flag, folder), sizes)
    bad = fmean(share for row in found for kind, share in row.items() if kind != "honest")
    rows: list[Row] = [{"labels": f"{n} labels"} | row for n, row in zip(sizes, found, strict=True)]
    return {"flagged": rows}, [
        Target("Share of bad readers flagged", bad, least=0.9),
        Target("Share of honest readers flagged", fmean(row["honest"] for row in found), most=0.02),
    ]


def plan(folder: Path, data: Path) -> Part:
    """`reading_plan` against an even spread."""
    studies = _studies(data)
    found = _in_pairs(partial(trials.spend, folder), studies)
    rows = _with_mean({"study": s.name} | row for s, row in zip(studies, found, strict=True))
    ratio = fmean(row["by plan"] for row in found) / fmean(row["evenly"] for row in found)
    return {"one more vote a case": rows}, [Target("The plan over an even spread", ratio, least=1)]


def _studies(data: Path) -> list[Path]:
    return sorted((data / "crowd").iterdir())


def _in_pairs(trial: Callable[[Any], Found], inputs: Sequence[object]) -> list[Found]:
    """Run two at a time: the peers use one core, and so does compiling."""
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(trial, inputs))


def _with_mean(rows: Iterable[dict[str, Any]]) -> list[Row]:
    rows = list(rows)
    first, *others = rows[0]
    return [*rows, {first: "mean"} | {name: fmean(row[name] for row in rows) for name in others}]


if __name__ == "__main__":
    run_parts(__doc__, "crowd", speed, growth, accuracy, gold, rare, judges, flags, plan)
