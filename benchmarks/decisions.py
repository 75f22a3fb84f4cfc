"""The views that answer questions, on the dermatology study with four simulated models."""

import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np

from benchmarks.commands import plausibly
from benchmarks.figures import Row, Target, options, report, shared_folder

_RUN = ("run", "--direct", "--reliability", 3)
_TARGETS = ("plausibility", "listed", "irn")
_QUESTIONS = [
    *("model_scores", "model_comparisons", "category_plausibilities"),
    *("reader_agreement", "review_queue", "prediction_sets('model0', 0.9)"),
    *(f"prediction_set_scores('model0', 0.9, target := '{target}')" for target in _TARGETS),
]


def main() -> None:
    """Print the time of each command and view, and the prediction sets' coverage."""
    parser = options(__doc__, "decisions")
    parser.add_argument("--shared", type=shared_folder, default="../shared")
    given = parser.parse_args()
    data = given.shared / "data" / "dermatology"
    with tempfile.TemporaryDirectory() as folder:
        db, names = Path(folder, "warehouse.duckdb"), data / "conditions.txt"
        plausibly(db, "load", "labels", data / "labels.csv")
        plausibly(db, "load", "rankings", data / "rankings.csv")
        plausibly(db, *_RUN)
        files = _simulate(db, names.read_text("utf-8").splitlines())
        costs = {
            "a run with nothing to do, before": plausibly(db, *_RUN),
            "load": plausibly(
                db, "load", "predictions", *files, "--layout", "matrix", "--label-names", names
            ),
            "the run that picks them up": plausibly(db, *_RUN),
            "a run with nothing to do, after": plausibly(db, *_RUN),
            "report": plausibly(db, "report", "--output", Path(folder, "report.html")),
        }
        answers = {question: _ask(db, question) for question in _QUESTIONS}

    commands: list[Row] = [{"command": name} | cost._asdict() for name, cost in costs.items()]
    sets: list[Row] = [
        {"target": target} | answers[question][1]
        for target, question in zip(_TARGETS, _QUESTIONS[-3:], strict=True)
    ]
    targets = [Target(f"Seconds: {name}", took, most=1) for name, (took, _) in answers.items()]
    report(given.json, {"commands": commands, "held-out sets": sets}, targets)


def _simulate(db: Path, names: list[str]) -> list[Path]:
    """Write matrices of the readers' own scores, seen through more and more noise."""
    with duckdb.connect(db, read_only=True) as connection:
        listed = connection.sql(
            "select case_id::integer, label, irn from plausibilities"
        ).fetchall()
    scores = np.full((1 + max(case for case, *_ in listed), len(names)), 0.001)
    for case, label, irn in listed:
        scores[case, names.index(label)] += irn
    random, files = np.random.default_rng(0), [db.with_name(f"model{n}.txt") for n in range(4)]
    for n, file in enumerate(files):
        odds = scores * random.lognormal(0, 1 + n / 3, scores.shape)
        np.savetxt(file, odds / odds.sum(axis=1, keepdims=True), "%.3e")
    return files


def _ask(db: Path, question: str) -> tuple[float, dict[str, object]]:
    """Return the seconds that all its rows take on a new connection, and the first of them."""
    start = time.perf_counter()
    with duckdb.connect(db, read_only=True) as connection:
        answer = connection.sql(f"from {question}")
        first = dict(zip(answer.columns, answer.fetchall()[0], strict=True))
    return time.perf_counter() - start, first


if __name__ == "__main__":
    main()
