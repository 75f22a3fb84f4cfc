"""Scores, agreement and tags on public ratings, beside their peers."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import duckdb
import numpy as np

from benchmarks.commands import plausibly
from benchmarks.figures import Part, Row, Target

_DRAWS, _EACH, _CARELESS = 20, 4, 4


def video(_: Path, data: Path) -> Part:
    """Predict the other viewers' mean from four random ratings of each clip."""
    import polars as pl

    from plausibly import rate

    wide = pl.read_csv(data / "video/ratings.csv.gz").pivot("reader_id", index="case_id")
    panel, random = wide.drop("case_id").to_numpy(), np.random.default_rng(0)
    clips, rows = np.arange(len(panel)), list[Row]()
    for n_careless in 0, _CARELESS:
        found = []
        for _draw in range(_DRAWS):
            given = np.c_[panel, random.integers(1, 6, (len(panel), n_careless))].astype(float)
            is_seen = random.random(given.shape).argsort(axis=1) < _EACH
            case, reader = np.nonzero(is_seen)
            frame = pl.DataFrame({"case_id": case, "reader_id": reader, "rating": given[is_seen]})
            ours = rate(frame).case_scores.sort(pl.col("case_id").cast(int))
            others = np.average(panel, axis=1, weights=~is_seen[clips, : panel.shape[1]])
            seen = np.where(is_seen, given, np.nan)
            scores = ours["score"].to_numpy(), np.nanmean(seen, axis=1), _sureal(seen)
            low, high = ours.select("low", "high").to_numpy().T
            holds = (low <= panel.mean(axis=1)) & (panel.mean(axis=1) <= high)
            errors = [np.sqrt(np.mean((score - others) ** 2)) for score in scores]
            found.append([*errors, np.mean(holds)])
        names = "Plausibly", "plain mean", "sureal", "intervals hold"
        rows.append(
            {"careless viewers": n_careless} | dict(zip(names, np.mean(found, 0), strict=True))
        )
    error, plain, peer, hold = (float(str(rows[0][name])) for name in names)
    return {"video: root mean square error": rows}, [
        Target("video: error over the plain mean's", error / plain, most=0.92),
        Target("video: error over sureal's", error / peer, most=1),
        Target("video: the intervals hold the panel's mean", hold, least=0.85),
    ]


def agreement(_: Path, data: Path) -> Part:
    """Set the experts' alpha beside that of the package krippendorff."""
    import krippendorff
    import polars as pl

    from plausibly import rate

    ratings = pl.read_csv(data / "summaries/ratings.csv.gz")
    experts = ratings.filter(pl.col("reader_id").str.starts_with("human:"))
    rows, gaps = list[Row](), []
    for question, ours in rate(experts).question_agreement.select("question", "alpha").rows():
        wide = experts.filter(question=question).pivot(
            "reader_id", index="case_id", values="rating"
        )
        peer = krippendorff.alpha(wide.drop("case_id").to_numpy().T, level_of_measurement="ordinal")
        rows.append({"question": question, "Plausibly": ours, "krippendorff": float(peer)})
        gaps.append(abs(ours - peer))
    return {"ordinal alpha": rows}, [
        Target("summaries: largest gap in alpha", max(gaps), most=0.003)
    ]


def tags(folder: Path, data: Path) -> Part:
    """Count the sexist messages, from ticks that are nearly all empty."""
    db = folder / "abuse.duckdb"
    plausibly(db, "load", "ratings", data / "abuse/ratings.csv.gz", "--layout", "wide")
    cost = plausibly(db, "run", "--direct")
    with duckdb.connect(db, read_only=True) as connection:
        ((expected, majorities, converged),) = connection.sql("""
            select sum(probability), sum((mean > 0.5)::int),
                (select avg(converged::int) from case_scores)
            from case_tags join case_scores using (case_id)
            where tag = 'sexist' and question = tag and case_id like 'train%'
        """).fetchall()
    return {}, [
        Target("abuse: expected sexist cases in train", expected, least=30, most=65),
        Target("abuse: those that have a majority", majorities),
        Target("abuse: share of the scores converged", converged),
        Target("abuse: seconds", cost.seconds),
    ]


def _sureal(seen: np.ndarray) -> np.ndarray:
    """Fit the subject model of ITU-T P.913."""
    from sureal.dataset_reader import RawDatasetReader
    from sureal.subjective_model import SubjectMLEModelProjectionSolver

    seen = seen[:, np.isfinite(seen).any(axis=0)]
    clips = [
        {"content_id": 0, "asset_id": n, "path": str(n), "os": [*row]} for n, row in enumerate(seen)
    ]
    study = SimpleNamespace(
        ref_videos=[{"content_id": 0, "content_name": "", "path": ""}], dis_videos=clips
    )
    with redirect_stdout(io.StringIO()):
        fitted = SubjectMLEModelProjectionSolver(RawDatasetReader(study)).run_modeling()
    return np.array(fitted["quality_scores"])
