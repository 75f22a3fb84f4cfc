"""The shared parameters as rows of the warehouse, by name, and back."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plausibly.errors import InputError
from plausibly.models.numbering import numbers
from plausibly.models.protocol import Tables
from plausibly.models.rankings.columns import Numbered
from sampler_core.crowd.calibration import Calibration
from sampler_core.crowd.parameters import FEW_LABELS, Learned, Parameters, entries_of

_LIST = pl.List(pl.Float32)
_SCHEMAS: dict[str, dict[str, Any]] = {
    "learned_labels": {"label": pl.String, "share": pl.Float32}
    | dict.fromkeys(["base_rates", "own_shapes", "other_shapes"], _LIST),
    "learned_pairs": {"true_label": pl.String, "given_label": pl.String, "shapes": _LIST},
    "learned_readers": {"reader_id": pl.String, "factors": _LIST},
}
NO_PARAMETERS = {name: pl.DataFrame(schema=schema) for name, schema in _SCHEMAS.items()}


class Stored(NamedTuple):
    """The parameters, for the catalogue as it is now and the readers of one batch."""

    learned: Learned
    calibration: Calibration
    readers: pl.Series
    is_learned: NDArray[np.bool_]  # for each label


def parameter_tables(learned: Learned, study: Numbered) -> Tables:
    """Return the rows of the three tables of parameters."""
    values, n = [*learned.full, *learned.equal], len(study.labels)
    base_rates = np.transpose([value.base_rates for value in values])
    shapes = np.transpose([value.shapes for value in values])
    true, given = learned.entries.real_pairs
    factors = np.stack([value.factors for value in learned.full], axis=1)
    shares = np.asarray(learned.entries.shares)
    columns: list[list[Any]] = [
        [study.labels, shares, base_rates, shapes[:n], shapes[n : 2 * n]],
        [study.labels.gather(true), study.labels.gather(given), shapes[2 * n :][: len(true)]],
        [study.readers.extend_constant(None, 1), factors.reshape(len(factors), -1)],
    ]
    return {
        name: pl.DataFrame(dict(zip(schema, its, strict=True))).cast(pl.Schema(schema))
        for (name, schema), its in zip(_SCHEMAS.items(), columns, strict=True)
    }


def read_parameters(tables: Tables) -> Stored:
    """Rebuild them. A new label is like the rarest in its base rate, and otherwise average."""
    labels, old = tables["labels"]["label"].sort(), tables["learned_labels"].sort("label")
    learning, n = tables["learnings"].row(0, named=True), len(labels)
    if learning["is_dense"] and n > 4 * FEW_LABELS:
        raise InputError(
            f"The catalogue has grown from {len(old):,} labels to {n:,} since the parameters were "
            "learned, which is too many for them. Run once with --relearn always."
        )
    was, n_values = numbers(labels, old["label"]), len(old["base_rates"][0])

    def by_label(name: str, default: Any) -> NDArray[np.float32]:  # noqa: ANN401
        stored = _matrix(old[name], n_values)
        return np.vstack([stored, default(stored, axis=0)])[was]

    shares = np.append(old["share"], old["share"].min())[was]  # type: ignore[arg-type]
    pairs = tables["learned_pairs"]
    true, given = (numbers(pairs[name], labels) for name in ("true_label", "given_label"))
    kept = np.flatnonzero((true >= 0) & (given >= 0))
    kept = kept[np.argsort((true * n + given)[kept])]
    entries = entries_of(shares, (true * n + given)[kept], learning["is_dense"])
    own, others = by_label("own_shapes", np.mean), by_label("other_shapes", np.mean)
    if not (is_learned := was >= 0).all():
        wrong = _matrix(pairs["shapes"], n_values).sum(axis=0) / len(old) + others.mean(axis=0)
        others[is_learned] += wrong * shares[~is_learned].sum()
        others[~is_learned] = wrong
    padding = np.zeros((len(entries.pairs) - len(kept), n_values), np.float32)
    shapes = np.vstack([own, others, _matrix(pairs["shapes"], n_values)[kept], padding])
    base_rates = by_label("base_rates", np.min)

    wanted = tables["rankings"]["reader_id"].unique().implode()
    readers = tables["learned_readers"].filter(
        pl.col("reader_id").is_in(wanted) | pl.col("reader_id").is_null()
    )
    readers = readers.sort("reader_id", nulls_last=True)
    cells = (len(old), len(old)) if entries.is_dense else (1, 2)
    factors = readers["factors"].explode().to_numpy().reshape(len(readers), -1, *cells)
    if entries.is_dense:
        factors = np.pad(factors, [(0, 0), (0, 0), (0, 1), (0, 1)], constant_values=1)
        factors = factors[:, :, was][..., was]
    tables_of_readers: list[Any] = [*factors.swapaxes(0, 1)]
    tables_of_readers += [np.ones_like(factors[:1, 0])] * (n_values // 2)
    values = [
        *map(Parameters, (base_rates / base_rates.sum(axis=0)).T, shapes.T, tables_of_readers)
    ]
    return Stored(
        Learned(entries, values[: n_values // 2], values[n_values // 2 :], learning["ties"]),
        Calibration(learning["weight"], learning["temperature"]),
        readers["reader_id"].drop_nulls(),
        is_learned,
    )


def _matrix(lists: pl.Series, width: int) -> NDArray[np.float32]:
    return lists.list.to_array(width).to_numpy().reshape(-1, width)
