"""Leaderboards that run for years and are open to anyone: two parts of `benchmarks.matches`."""

import statistics
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.figures import Target

if TYPE_CHECKING:
    import polars as pl

_DRAWS = 5
_OUTCOMES = "a", "tie", "b"


def log_loss(predictions: "pl.DataFrame", matches: "pl.DataFrame") -> float:
    """Score the three chances of each predicted match."""
    import polars as pl

    found = predictions.cast({"match_id": int}).join(matches, on="match_id")
    chance = pl.coalesce(pl.when(winner=side).then(f"p_{side}") for side in _OUTCOMES)
    return float(found.select(-chance.log().mean()).item())


def drift(data: Path, _: Path) -> Iterator[Target]:
    """Predict a year of football, and simulated matches in which nothing drifts."""
    import numpy as np
    import polars as pl

    from plausibly import leaderboard
    from sampler_core.rao_kupper.simulate import simulate_matches

    def losses(matches: pl.DataFrame, is_known: pl.Expr) -> list[float]:
        known = matches.with_columns(pl.when(is_known).then("winner"))
        found = (leaderboard(known, drift=drift).match_predictions for drift in ("auto", "none"))
        return [log_loss(predictions, matches) for predictions in found]

    football, is_known = pl.read_csv(data / "football/matches.csv.gz"), pl.col("date") < "2025"
    moving, still = losses(football, is_known)
    by_elo = min(_elo(football, is_known, k) for k in (10, 20, 30, 40, 50, 60, 80))
    yield Target("football: log loss", moving, most=0.832)
    yield Target("football: log loss with --drift none", still)
    yield Target("football: log loss of evalica's Elo at its best", by_elo, least=moving)

    random, gaps = np.random.default_rng(0), []
    for _seed in range(_DRAWS):
        played = simulate_matches(random.normal(size=(1, 40)), np.zeros(6000, int), random)
        matches = pl.DataFrame({"label_a": played.a, "label_b": played.b}).with_columns(
            winner=np.array(_OUTCOMES)[played.counts.argmax(axis=1)],
            date=pl.Series(date(2020, 1, 1) + timedelta(row // 4) for row in range(6000)),
            match_id=pl.int_range(pl.len()),
        )
        moving, still = losses(matches, pl.col("match_id") < 5000)
        gaps.append(moving - still)
    yield Target("No drift: log loss over that of --drift none, at worst", max(gaps), most=1e-4)


def _elo(matches: "pl.DataFrame", is_known: "pl.Expr", k: float) -> float:
    """Elo has no ties or home side, so those and its scale are fitted to the matches scored."""
    import evalica
    import numpy as np
    from scipy import optimize, special

    known, hidden = matches.filter(is_known), matches.filter(~is_known)
    sides = {"a": evalica.Winner.X, "b": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    winners = [sides[winner] for winner in known["winner"]]
    ratings = evalica.elo([*known["label_a"]], [*known["label_b"]], winners, k=k).scores
    a, b = (ratings.reindex(hidden[s], fill_value=1000).to_numpy() for s in ("label_a", "label_b"))
    outcomes = [_OUTCOMES.index(winner) for winner in hidden["winner"]]

    def loss(x: np.ndarray) -> float:
        leads = x[0] * (a - b) / 174 + x[1] * hidden["effect_home"].to_numpy()
        win, lose = special.expit([leads - np.exp(x[2]), -leads - np.exp(x[2])])
        return float(-np.log(np.choose(outcomes, [win, 1 - win - lose, lose])).mean())

    return float(optimize.minimize(loss, [1, 0, 0]).fun)


def judges(data: Path, _: Path) -> Iterator[Target]:
    """Add guessers, partial judges or GPT-4 to the people of llmfao."""
    import numpy as np
    import polars as pl

    from plausibly import leaderboard

    people, model = (
        pl.read_csv(data / "llmfao" / f"{name}.csv.gz").drop("match_id", "board")
        for name in ("people", "gpt-4")
    )
    people = people.with_columns(reader_id=pl.format("human:{}", "reader_id"))

    def board(*logs: pl.DataFrame, trusted: str | None = None) -> tuple[pl.DataFrame, pl.DataFrame]:
        found = leaderboard(pl.concat(logs), trusted=trusted)
        return found.leaderboard.sort("label"), found.reader_quality

    def among(votes: pl.DataFrame, n: int) -> pl.DataFrame:
        return votes.with_columns(reader_id=pl.format("added:{}", pl.int_range(pl.len()) % n))

    def error(found: pl.DataFrame) -> float:
        gaps = found.join(clean, on="label").select(pl.col("rating") - pl.col("rating_right"))
        return float(gaps.to_numpy().std())

    clean = board(people)[0]
    spreads, inside, flagged, alone, guided = [], [], [], [], []
    for seed, rank in enumerate([41, 55, 30, 20, 10][:_DRAWS]):
        winners = np.random.default_rng(seed).choice(_OUTCOMES[:: 1 + seed % 2], 2000)
        guesses = among(people.sample(2000, seed=seed).with_columns(winner=winners), 10)
        spreads.append(board(people, guesses)[0]["rating"].to_numpy().std())

        label, low, high = clean.filter(rank=rank).select("label", "low", "high").row(0)
        plays = pl.any_horizontal(pl.col("label_a", "label_b") == label)
        wins = people.filter(plays).sample(100, seed=seed).with_columns(winner=pl.lit(label))
        rest = people.filter(~plays).sample(200, seed=seed)
        found, readers = board(people, among(pl.concat([wins, rest]), 5))
        inside.append(low < found.filter(label=label)["rating"].item() < high)
        added = readers.filter(pl.col("reader_id").str.starts_with("added:"))
        flagged.append(len(added.filter(flag="partial", favourite=label)))

        tenth = people.sample(fraction=0.1, seed=seed)
        alone.append(error(board(tenth)[0]))
        guided.append(error(board(tenth, model, trusted="human:*")[0]))
    kept = min(spreads) / clean["rating"].to_numpy().std()
    yield Target("Ten guessers: share of the clean spread, at worst", kept, least=0.95)
    yield Target("Five partial judges: rating inside its interval", float(np.mean(inside)), least=1)
    yield Target("Five partial judges: flagged with their favourite", min(flagged), least=5)
    yield Target("A tenth of the people: points off", most := statistics.mean(alone))
    yield Target("With GPT-4 and --trusted: points off", statistics.mean(guided), most=most)
