"""The demo's study: simulated birdwatchers and models name birds in photographs and notes."""

import numpy as np
import polars as pl

from plausibly.errors import InputError
from plausibly.ingest.tables import DOCUMENTS, LABELS, MATCHES, PREDICTIONS, RANKINGS, RATINGS
from plausibly.models.registry import INPUTS
from plausibly.warehouse.catalog import holds_others
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.loading import create_inputs, store
from sampler_core import Study, simulate_rankings
from sampler_core.ordered_probit.simulate import simulate_ratings
from sampler_core.rao_kupper.simulate import simulate_matches

CASES, NOTES = 200, 600
_PREFIX = "demo-"
_KNOWN_NOTES = 48
# Each bird's family, and the words that a note on it tends to use.
_BIRDS = {
    "Chaffinch": ("finch", "pink breast wingbars beech seeds"),
    "Goldfinch": ("finch", "red face gold thistle seeds"),
    "Greenfinch": ("finch", "green stout wheezing feeder seeds"),
    "Siskin": ("finch", "green streaked alder cones tiny"),
    "Blackbird": ("thrush", "black orange bill lawn worms"),
    "Fieldfare": ("thrush", "grey rump flock berries chattering"),
    "Redwing": ("thrush", "red flanks eyestripe flock berries"),
    "Song thrush": ("thrush", "spotted breast snails lawn repeating"),
    "Blackcap": ("warbler", "black cap grey ivy fluting"),
    "Chiffchaff": ("warbler", "olive dark legs flicking tiny"),
    "Whitethroat": ("warbler", "white throat rusty bramble scratchy"),
    "Willow warbler": ("warbler", "olive pale legs eyestripe descending"),
}
_FILLER = "seen heard briefly near the hedge pond path at dawn dusk flying perched"
# Each simulated model sees the true plausibilities through this much noise, on a log scale.
MODELS = {"large model": 1.0, "small model": 2.0}
# One reader answers at random, and three novices know only one bird of a family.
_READERS, _GUESSER, _NOVICES = 14, 7, (1, 2, 3)
_FAMILY, _ONLY_BIRD = "warbler", "Chiffchaff"
# Field guides are compared in pairs. Each has a log strength, and the first one shown is favoured.
_GUIDES = {"atlas": 0.9, "handbook": 0.6, "phone app": 0.5, "pocket guide": 0, "poster": -0.8}
_COMPARISONS = 900
# The readers also rate how sharp each photograph is, from 1 to 5. One of them is hard to please.
_HARSH, _CUTPOINTS = 11, (-1.6, -0.6, 0.4, 1.3)
# By table and column, what a warehouse may hold that is the demo's own.
_DEMO_VALUES = [
    ("labels", "label", "|".join(_BIRDS)),
    ("_plausibly.ratings", "label", "|".join(_GUIDES)),
    *(
        (name, "case_id", f"{_PREFIX}.*")
        for name in (
            "rankings",
            "gold",
            "predictions",
            "matches",
            "ratings",
            "segments",
            "_plausibly.fits",
            "_plausibly.scores",
        )
    ),
    *(
        (name, "document_id", f"{_PREFIX}.*")
        for name in ("documents", "word_counts", "_plausibly.documents")
    ),
]


def load_study(warehouse: Warehouse) -> None:
    """Simulate the study into a warehouse that holds no other."""
    study = simulate_rankings(CASES, len(_BIRDS), readers=(3, 6), listed=(1, 2), prior_shape=0.04)
    families = [family for family, _ in _BIRDS.values()]
    warehouse.create()
    with warehouse.open() as connection:
        if any(holds_others(connection, *allowed) for allowed in _DEMO_VALUES):
            raise InputError(
                f"{warehouse.path} holds input or results of your own, which the demo won't "
                "touch. Give it a new file with --db."
            )
        create_inputs(connection, (table for table in INPUTS if table.is_made_with_the_others))
        store(connection, LABELS, pl.DataFrame({"label": list(_BIRDS), "category": families}))
        store(connection, RANKINGS, _rankings(study))
        store(connection, DOCUMENTS, _notes(study))
        store(connection, PREDICTIONS, _predictions(study))
        store(connection, MATCHES, _matches())
        store(connection, RATINGS, _ratings())


def _photo(case: int) -> str:
    return f"{_PREFIX}photo-{case + 1:03}"


def _rankings(study: Study) -> pl.DataFrame:
    random, birds, rows = np.random.default_rng(2), list(_BIRDS), []
    for case, rankings in enumerate(study.cases):
        for reader, ranking in zip(random.permutation(_READERS) + 1, rankings, strict=False):
            groups = [[birds[label] for label in group] for group in ranking.groups]
            if reader == _GUESSER and case >= CASES // 2:  # they gave up
                continue
            if reader == _GUESSER:
                groups = [[birds[random.integers(len(birds))]]]
            elif reader in _NOVICES and _BIRDS[groups[0][0]][0] == _FAMILY:
                groups = [[_ONLY_BIRD]]
            rows += [
                (_photo(case), f"reader-{reader}", bird, float(rank), None)
                for rank, group in enumerate(groups, start=1)
                for bird in group
            ]
    columns = dict.fromkeys((*RANKINGS.required, "round"), pl.String) | {"rank": pl.Float64}
    return pl.DataFrame(rows, columns, orient="row")


def _notes(study: Study) -> pl.DataFrame:
    """The first notes describe the photographs, and the last few have a known label."""
    random, birds = np.random.default_rng(0), list(_BIRDS)
    any_word = " ".join([_FILLER] * 4 + [words for _, words in _BIRDS.values()]).split()
    rows = []
    for note in range(NOTES):
        bird = birds[study.plausibility[note].argmax() if note < CASES else note % len(birds)]
        words = [*random.choice(_BIRDS[bird][1].split(), 3), *random.choice(any_word, 5)]
        known = bird if note >= NOTES - _KNOWN_NOTES else None
        text = " ".join(random.permutation(words))
        rows.append(
            (f"{_PREFIX}note-{note + 1:03}", text, known, _photo(note) if note < CASES else None)
        )
    return pl.DataFrame(rows, dict.fromkeys(DOCUMENTS.columns[:4], pl.String), orient="row")


def _predictions(study: Study) -> pl.DataFrame:
    random, truth = np.random.default_rng(1), study.plausibility
    rows = []
    for model, noise in MODELS.items():
        for case, odds in enumerate((truth + 0.01) * random.lognormal(0, noise, truth.shape)):
            scores = zip(_BIRDS, (odds / odds.sum()).tolist(), strict=True)
            rows += [(model, _photo(case), bird, score) for bird, score in scores]
    return pl.DataFrame(rows, PREDICTIONS.columns, orient="row")


def _matches() -> pl.DataFrame:
    """Readers say which of two guides helped more with a photograph. Each family is a board."""
    random, guides = np.random.default_rng(3), pl.Series([*_GUIDES])
    families = pl.Series(sorted({family for family, _ in _BIRDS.values()}))
    strengths = random.normal([*_GUIDES.values()], 0.3, (len(families), len(guides)))
    photos = random.integers(CASES, size=_COMPARISONS)
    played = simulate_matches(strengths, photos % len(families), random, position=0.3)
    return pl.DataFrame(
        {
            "match_id": [f"{_PREFIX}match-{n + 1:03}" for n in range(_COMPARISONS)],
            "label_a": guides.gather(played.a),
            "label_b": guides.gather(played.b),
            "winner": np.array(["a", "tie", "b"])[played.counts.argmax(axis=1)],
            "case_id": [*map(_photo, photos)],
            "board": families.gather(photos % len(families)),
            "effect_position": played.effects[:, 0],
        }
    )


def _ratings() -> pl.DataFrame:
    random, readers = np.random.default_rng(4), np.arange(1, _READERS + 1)
    leniencies = np.where(readers == _HARSH, -1.2, random.normal(0, 0.25, _READERS))
    noises = np.where(readers == _GUESSER, 30, random.uniform(0.3, 0.5, _READERS))
    rated = simulate_ratings(
        random.normal(size=CASES), leniencies, noises, _CUTPOINTS, 4, random
    ).ratings
    return pl.DataFrame(
        {
            "case_id": [*map(_photo, rated.case)],
            "reader_id": [f"reader-{reader}" for reader in readers[rated.reader]],
            "question": "sharpness",
            "rating": rated.value + 1,
        }
    ).with_columns(round=pl.lit(None, pl.String))
