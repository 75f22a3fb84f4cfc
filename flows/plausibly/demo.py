"""The demo's study: simulated birdwatchers name the bird in each of some blurred photographs."""

import polars as pl

from plausibly.errors import InputError
from plausibly.inputs import LABELS, RANKINGS
from plausibly.warehouse.connection import Warehouse
from plausibly.warehouse.loading import holds_other_rows, store
from sampler_core import simulate_rankings

CASES = 200
_CASE_PREFIX = "demo-photo-"
_BIRDS = {
    "finch": ("Chaffinch", "Goldfinch", "Greenfinch", "Siskin"),
    "thrush": ("Blackbird", "Fieldfare", "Redwing", "Song thrush"),
    "warbler": ("Blackcap", "Chiffchaff", "Whitethroat", "Willow warbler"),
}


def load_study(warehouse: Warehouse) -> int:
    """Simulate the study into a warehouse that holds no other. Return the number of rankings."""
    catalogue = [(bird, family) for family, birds in _BIRDS.items() for bird in birds]
    birds = [bird for bird, _ in catalogue]
    study = simulate_rankings(CASES, len(birds), readers=(4, 8), listed=(1, 2), prior_shape=0.1)
    rows = [
        (f"{_CASE_PREFIX}{case:03}", f"reader-{reader}", birds[label], float(rank), None)
        for case, rankings in enumerate(study.cases, start=1)
        for reader, ranking in enumerate(rankings, start=1)
        for rank, group in enumerate(ranking.groups, start=1)
        for label in group
    ]
    columns = dict.fromkeys((*RANKINGS.required, "round"), pl.String) | {"rank": pl.Float64}

    warehouse.create()
    with warehouse.open() as connection:
        if holds_other_rows(connection, _CASE_PREFIX, birds):
            raise InputError(
                f"{warehouse.path} holds rankings, labels or results of your own, which the demo "
                "won't touch. Give it a new file with --db."
            )
        store(connection, LABELS, pl.DataFrame(catalogue, ["label", "category"], orient="row"))
        return sum(store(connection, RANKINGS, pl.DataFrame(rows, columns, orient="row")))
