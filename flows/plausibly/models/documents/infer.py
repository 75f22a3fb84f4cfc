"""The documents in, their classes out."""

from itertools import count

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plausibly.errors import InputError
from plausibly.models.documents.options import DocumentOptions
from plausibly.models.documents.tables import document_tables
from plausibly.models.numbering import numbers
from plausibly.models.protocol import Batch, Tables
from sampler_core import Corpus, CorpusTooLargeError, fit_documents
from sampler_core.naive_bayes.model import match
from sampler_core.plackett_luce.unlisted import spread_unlisted

# No class is quite ruled out, as a case's true label may be none of the classes.
_LEAST_CHANCE = 1e-9


def label_documents(batch: Batch, options: DocumentOptions) -> Tables:
    """Return the rows of `corpora` and its details."""
    documents = batch.tables["documents"].sort("document_id")
    classes = batch.tables["classes"].sort("label")
    corpus, vocabulary = _count_words(batch.tables["words"], documents["document_id"])
    n_classes = options.classes or len(classes)
    try:
        fitted = fit_documents(
            corpus,
            n_classes,
            known=numbers(documents["known_label"], classes["label"]),
            priors=_readers_priors(batch.tables, documents["case_id"], classes, n_classes),
            device=batch.device,
            progress=lambda share: batch.progress(share * len(documents)),
            **options.model_dump(exclude={"classes"}),
        )
    except CorpusTooLargeError as error:
        raise InputError(
            f"The documents are too many: {error}. Split them, or use fewer classes."
        ) from error

    best = pl.Series("best", fitted.probabilities.argmax(axis=1))
    before = documents.select("document_id", best).join(
        batch.tables["discovered"], on="document_id"
    )
    names = _name_classes(classes["label"].to_list(), n_classes, best.to_numpy(), before)
    tables = document_tables(documents, pl.Series(names), corpus, vocabulary, fitted)
    tables["classes"] = pl.DataFrame(
        {"label": names, "discovered": np.arange(n_classes) >= len(classes)}
    )
    tables["corpora"] = pl.DataFrame(
        {n: [getattr(fitted, n)] for n in ("estimated_accuracy", "word_prior", "class_prior")},
        schema_overrides={"estimated_accuracy": pl.Float64},
    )
    return tables


def _count_words(words: pl.DataFrame, ids: pl.Series) -> tuple[Corpus, pl.Series]:
    vocabulary = words["word"].unique().sort()
    numbered = numbers(words["document_id"], ids), numbers(words["word"], vocabulary)
    return Corpus.of(*numbered, words["count"].to_numpy(), len(ids)), vocabulary


def _readers_priors(
    tables: Tables, cases: pl.Series, classes: pl.DataFrame, n: int
) -> dict[int, NDArray[np.float64]]:
    """Return, for each linked document, its case's plausibility of each of the n classes.

    A learned fit says what is true, and not only what readers will say, so that is taken instead.
    """
    fits, listed = tables["fits"], tables["fitted_labels"]
    names, is_learned = fits["case_id"], fits["n_labels"].is_not_null().to_numpy()
    listed = listed.filter(pl.col("label").is_in(classes["label"].implode()))
    cells = numbers(listed["case_id"], names), numbers(listed["label"], classes["label"])
    rows, is_unlisted = np.zeros((len(names), n)), np.zeros((len(names), n), bool)
    is_unlisted[:, np.flatnonzero(classes["in_catalogue"])] = True
    chances = np.maximum(listed["p_top1"].to_numpy(), _LEAST_CHANCE)
    rows[cells] = np.where(is_learned[cells[0]], chances, listed["plausibility"].to_numpy())
    is_unlisted[cells] = False
    totals = np.where(is_learned, fits["unlisted_p_top1"], fits["unlisted_plausibility"])
    n_unlisted = fits["n_unlisted"].to_numpy()
    rows = spread_unlisted(rows, is_unlisted, totals, n_unlisted)
    return {at: rows[row] for at, row in enumerate(numbers(cases, names).tolist()) if row >= 0}


def _name_classes(
    known: list[str], n_classes: int, best: NDArray[np.intp], before: pl.DataFrame
) -> list[str]:
    """Name each discovered class after the last run's that it shares most documents with."""
    before = before.filter(~pl.col("label").is_in(known))
    old = before["label"].unique().sort()
    overlaps = np.zeros((n_classes, len(old)), int)
    np.add.at(overlaps, (before["best"].to_numpy(), numbers(before["label"], old)), 1)
    overlaps = overlaps[len(known) :]
    names = {row: old[column] for row, column in match(overlaps).items()}

    taken = {*known, *old}
    unused = (name for n in count(1) if (name := f"class_{n}") not in taken)
    sizes = np.bincount(best, minlength=n_classes)[len(known) :]
    for row in np.argsort(-sizes, kind="stable").tolist():
        names[row] = names.get(row) or next(unused)
    return known + [names[row] for row in range(len(sizes))]
