"""`aggregate`, `leaderboard` and `rate`: a load and a run in one call, on a database in memory."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plausibly.errors import InputError
from plausibly.ingest.parts import offering, spell_warnings
from plausibly.ingest.reading import Reading
from plausibly.ingest.rows import read_table
from plausibly.ingest.tables import GOLD, LABELS, MATCHES, RANKINGS, RATINGS, SEGMENTS
from plausibly.inputs import InputTable
from plausibly.models.matches.options import MatchOptions
from plausibly.models.numbering import numbers
from plausibly.models.protocol import Options
from plausibly.models.rankings.options import RankingOptions
from plausibly.models.ratings.options import RatingOptions
from plausibly.models.registry import OUTPUTS
from plausibly.pipeline.run import Runner, run_pipeline
from plausibly.settings import Settings, checked_settings
from plausibly.warehouse.loading import store
from plausibly.warehouse.memory import in_memory
from sampler_core.mcmc.variates import log_dirichlet

log = logging.getLogger(__name__)

_OF_A_FRAME = (
    *("layout", "column", "use", "split", "ordered", "where", "no_header", "missing"),
    *("higher_is_better", "format", "as_is"),
)
_OF_ANY_RUN = "device", "max_loss", "strict"

_Inputs = Mapping[InputTable, pl.DataFrame]


@dataclass(frozen=True, eq=False)
class Aggregate:
    """The result views of the same names, and the axes of `draws`."""

    plausibilities: pl.DataFrame = field(repr=False)
    case_labels: pl.DataFrame
    rejects: pl.DataFrame = field(repr=False)
    reader_quality: pl.DataFrame = field(repr=False)
    reader_confusions: pl.DataFrame = field(repr=False)
    label_confusions: pl.DataFrame = field(repr=False)
    study_agreement: pl.DataFrame = field(repr=False)
    fit_checks: pl.DataFrame = field(repr=False)
    estimates: pl.DataFrame = field(repr=False)
    estimate_differences: pl.DataFrame = field(repr=False)
    reader_overlaps: pl.DataFrame = field(repr=False)
    cases: list[str] = field(repr=False)  # in the order of `case_labels`, which is by id as text
    labels: list[str] = field(repr=False)  # the catalogue: as given, or else by name
    _inputs: _Inputs = field(repr=False)
    _settings: Settings = field(repr=False)

    def draws(self, n: int) -> NDArray[np.float32]:
        """Sample again, and return n posterior draws of every plausibility: [case, draw, label]."""
        if n < 1:
            raise InputError(f"n is {n}, but should be 1 or more.")
        settings = checked_settings(
            self._settings.model_dump(exclude_unset=True) | {"keep_draws": n}
        )
        shares = np.zeros((len(self.cases), n, len(self.labels)), np.float32)
        options = RankingOptions(**settings.model_dump(include=set(RankingOptions.model_fields)))
        views = "plausibility_draws", "case_labels", "all_plausibilities", "runs"
        drawn, cases, means, runs = _run(self._inputs, settings, *views)
        case, label = self._cells(drawn)
        shares[case, drawn["draw"].to_numpy() - 1, label] = drawn["plausibility"].to_numpy()

        # The sampler keeps a case's unlisted labels as one. They share what is left by their prior.
        unlisted = np.ones((len(self.cases), len(self.labels)), bool)
        unlisted[case, label] = False
        shapes = np.full(unlisted.shape, options.prior_shape if options.unlisted == "each" else 1.0)
        if runs["learned"].item():  # then they are not alike
            shapes[self._cells(means)] = means["plausibility"].to_numpy() + 1e-12
            shapes *= unlisted.sum(1, keepdims=True) / (
                shapes.sum(1, keepdims=True, where=unlisted) + 1e-12
            )
        random = np.random.default_rng(options.seed)
        for at in np.flatnonzero(cases["unlisted_plausibility"].to_numpy() > 0):
            left = np.maximum(1 - shares[at].sum(axis=1, keepdims=True, dtype=np.float64), 0)
            splits = log_dirichlet(random, np.tile(shapes[at, unlisted[at]], (n, 1)))
            shares[at][:, unlisted[at]] = left * np.exp(splits)
        return shares

    def _cells(self, rows: pl.DataFrame) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        cases, labels = pl.Series(self.cases), pl.Series(self.labels)
        return numbers(rows["case_id"], cases), numbers(rows["label"], labels)


def aggregate(
    rankings: object,
    labels: object = None,
    *,
    gold: object = None,
    segments: object = None,
    **options: Any,  # noqa: ANN401
) -> Aggregate:
    """Fit a Polars, pandas or Arrow table of rankings, or a list of dicts, with no file or Prefect.

    `labels` is the catalogue: such a table, or a list of names. `gold` is such a table, or a dict
    from cases to their true labels, and `segments` a table too. The options are those of `plausibly
    load rankings`, such as `layout="pairs"` or `column={"case_id": "patient"}`, and those of
    `plausibly run` for rankings, such as `reliability=3`. Bad input raises `InputError`, and
    warnings go to the logger `plausibly`.
    """
    of_load, settings = _split("aggregate", options, [*_OF_A_FRAME, "case"], RankingOptions)
    inputs = _read(RANKINGS, rankings, **of_load)
    if labels is not None:
        is_list = isinstance(labels, list | tuple | range) or getattr(labels, "ndim", 2) == 1
        if is_list or isinstance(labels, pl.Series):
            labels = pl.DataFrame({"label": [str(name) for name in labels if name is not None]})  # type: ignore[attr-defined]
        inputs |= _read(LABELS, labels)
    if isinstance(gold, Mapping):
        gold = pl.DataFrame({"case_id": [*map(str, gold)], "label": [*map(str, gold.values())]})
    if gold is not None:
        inputs |= _read(GOLD, gold)
    inputs |= _read_segments(segments, inputs)

    *frames, catalogue = _run(inputs, settings, *_views_of(Aggregate), "_plausibly.catalogue")
    views: dict[str, Any] = dict(zip(_views_of(Aggregate), frames, strict=True))
    views["plausibilities"] = views["plausibilities"].sort("case_id", "rank", "label")
    cases, names = views["case_labels"]["case_id"], inputs.get(LABELS, catalogue)["label"]
    return Aggregate(
        **views, cases=cases.to_list(), labels=names.to_list(), _inputs=inputs, _settings=settings
    )


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """The result views of the same names."""

    leaderboard: pl.DataFrame
    leaderboard_history: pl.DataFrame = field(repr=False)
    win_probabilities: pl.DataFrame = field(repr=False)
    match_effects: pl.DataFrame = field(repr=False)
    match_predictions: pl.DataFrame = field(repr=False)
    reader_quality: pl.DataFrame = field(repr=False)
    fit_checks: pl.DataFrame = field(repr=False)
    rejects: pl.DataFrame = field(repr=False)
    _rivalries: pl.DataFrame = field(repr=False)

    def next_matches(self, n: int) -> pl.DataFrame:
        """Return the n pairs whose order is most worth settling, as the macro does."""
        if n < 0:
            raise InputError(f"n is {n}, but should be 0 or more.")
        pairs = self._rivalries.filter(board="all").select(
            label_a="label", label_b="rival", gain="gain"
        )
        return pairs.sort(-pl.col("gain"), "label_a", "label_b").head(n)


def leaderboard(matches: object, **options: Any) -> Leaderboard:  # noqa: ANN401
    """Rate the labels of a Polars, pandas or Arrow table of matches, or of a list of dicts.

    The options are those of `plausibly load matches`, such as `column={"winner": "verdict"}` or
    `layout="long"` for rankings, and those of `plausibly run` for matches, such as `seed=1`.
    """
    of_load, settings = _split("leaderboard", options, _OF_A_FRAME, MatchOptions)
    inputs = _read(MATCHES, matches, **of_load)
    board, history, *others = _run(
        inputs, settings, *_views_of(Leaderboard), "_plausibly.rivalries"
    )
    return Leaderboard(
        board.sort(pl.col("board") != "all", "board", "linked_group", "group_rank"),
        history.sort(pl.col("board") != "all", "board", "label", "period"),
        *others,
    )


@dataclass(frozen=True, eq=False)
class Scores:
    """The result views of the same names."""

    case_scores: pl.DataFrame
    rating_probabilities: pl.DataFrame = field(repr=False)
    case_tags: pl.DataFrame = field(repr=False)
    reader_habits: pl.DataFrame = field(repr=False)
    question_agreement: pl.DataFrame = field(repr=False)
    fit_checks: pl.DataFrame = field(repr=False)
    estimates: pl.DataFrame = field(repr=False)
    estimate_differences: pl.DataFrame = field(repr=False)
    reader_overlaps: pl.DataFrame = field(repr=False)
    review_queue: pl.DataFrame = field(repr=False)
    rejects: pl.DataFrame = field(repr=False)


def rate(ratings: object, segments: object = None, **options: Any) -> Scores:  # noqa: ANN401
    """Score the cases of a Polars, pandas or Arrow table of ratings, or of a list of dicts.

    `segments` is such a table too. The options are those of `plausibly load ratings`, such as
    `layout="wide"`, and those of `plausibly run` for ratings, such as `trusted="human:*"`.
    """
    of_load, settings = _split("rate", options, [*_OF_A_FRAME, "case", "scale"], RatingOptions)
    inputs = _read(RATINGS, ratings, **of_load)
    inputs |= _read_segments(segments, inputs)
    return Scores(*_run(inputs, settings, *_views_of(Scores)))


def _split(
    function: str, options: Mapping[str, Any], of_load: Sequence[str], of_model: type[Options]
) -> tuple[dict[str, Any], Settings]:
    """Return a call's options for the load, and its settings for the run."""
    of_run = [name for name in of_model.model_fields if name != "relearn"]  # none is stored
    known = [*of_load, *of_run, *_OF_ANY_RUN]
    if unknown := sorted(options.keys() - {*known}):
        raise InputError(f"{unknown[0]} is not an option of {function}. Use {', '.join(known)}.")
    settings = checked_settings({name: options[name] for name in options if name not in of_load})
    return {name: options[name] for name in options if name in of_load}, settings


def _views_of(result: type) -> list[str]:
    return [member.name for member in fields(result) if member.name in OUTPUTS]


def _read(table: InputTable, frame: object, **options: Any) -> dict[InputTable, pl.DataFrame]:  # noqa: ANN401
    """Return a frame's checked rows, and any segments that came with them."""
    reading = Reading.of(table, **options)

    def spell(other: Reading) -> str:
        """The one other table that is ever offered is that of ratings."""
        arguments = other.as_arguments()
        return arguments if other.table is table else f"plausibly.rate(frame, {arguments})"

    with offering(spell):
        rows = read_table(table.name, frame, reading)
    for warning in spell_warnings(rows.warnings, spell):
        log.warning("%s", warning)
    for suggestion in spell_warnings(rows.suggestions, spell):
        log.info("%s", suggestion)
    for line in rows.describe():
        # A frame with other names than Plausibly's could be misread, and no one would be told.
        log.log(logging.WARNING if rows.ignored and rows.notes else logging.INFO, "%s", line)
    # The documents of a review are not among what these functions fit.
    return {found.table: found.frame for found in (rows, *rows.beside) if not found.table.merges}


def _read_segments(segments: object, inputs: _Inputs) -> dict[InputTable, pl.DataFrame]:
    if segments is None:
        return {}
    if SEGMENTS in inputs:
        raise InputError("Give the segments as a table or as a column, and not as both.")
    return _read(SEGMENTS, segments)


def _run(inputs: _Inputs, settings: Settings, *views: str) -> list[pl.DataFrame]:
    with in_memory() as warehouse:
        with warehouse.open() as connection:
            for table, rows in inputs.items():
                store(connection, table, rows)
        run_pipeline(warehouse, settings, Runner())
        return [warehouse.read(view) for view in views]
