"""Label: the documents in, their classes out. The warehouse is never opened here."""

from itertools import count

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plausibly import progress
from plausibly.errors import InputError
from plausibly.settings import Settings
from plausibly.steps.corpus import Documents
from plausibly.steps.device import prepare
from plausibly.steps.document_tables import document_tables
from sampler_core import Corpus, CorpusTooLargeError, fit_documents
from sampler_core.naive_bayes.model import match


def label(work: Documents, settings: Settings) -> dict[str, pl.DataFrame]:
    """Label the documents. Return the rows for each of their tables."""
    prepare(settings.device)
    documents, classes = work.documents, work.classes
    corpus, vocabulary = _count_words(work.words, documents["document_id"])
    n_classes = settings.classes or len(classes)
    try:
        fitted = fit_documents(
            corpus,
            n_classes,
            known=_numbers(documents["known_label"], classes["label"]),
            priors=_readers_priors(work.links, documents["case_id"], classes, n_classes),
            textbook=settings.textbook,
            word_prior=settings.word_prior,
            class_prior=settings.class_prior,
            sweeps=settings.sweeps,
            seed=settings.seed,
            device=settings.device,
            progress=lambda share: progress.advance(share * len(documents)),
        )
    except CorpusTooLargeError as error:
        raise InputError(
            f"The documents are too many: {error}. Split them, or use fewer classes."
        ) from error

    best = pl.Series("best", fitted.probabilities.argmax(axis=1))
    before = documents.select("document_id", best).join(work.old_names, on="document_id")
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


def _numbers(values: pl.Series, names: pl.Series) -> NDArray[np.int64]:
    """Return each value's place among `names`, or -1 for NULL."""
    return values.cast(pl.Enum(names)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()


def _count_words(words: pl.DataFrame, ids: pl.Series) -> tuple[Corpus, pl.Series]:
    vocabulary = words["word"].unique().sort()
    numbered = _numbers(words["document_id"], ids), _numbers(words["word"], vocabulary)
    return Corpus.of(*numbered, words["count"].to_numpy(), len(ids)), vocabulary


def _readers_priors(
    links: pl.DataFrame, cases: pl.Series, classes: pl.DataFrame, n: int
) -> dict[int, NDArray[np.float64]]:
    """Return, for each linked document, its case's plausibility of each of the n classes."""
    names = links["case_id"].unique()
    case, listed = _numbers(links["case_id"], names), _numbers(links["label"], classes["label"])

    rows = np.zeros((len(names), n))
    unlisted = (links["unlisted_plausibility"] / links["n_unlisted"].clip(1)).to_numpy()
    rows[case[:, None], np.flatnonzero(classes["in_catalogue"])] = unlisted[:, None]
    rows[case, listed] = links["plausibility"].to_numpy()
    return {at: rows[row] for at, row in enumerate(_numbers(cases, names).tolist()) if row >= 0}


def _name_classes(
    known: list[str], n_classes: int, best: NDArray[np.intp], before: pl.DataFrame
) -> list[str]:
    """Name each discovered class after the last run's that it shares most documents with."""
    before = before.filter(~pl.col("label").is_in(known))
    old = before["label"].unique().sort()
    overlaps = np.zeros((n_classes, len(old)), int)
    np.add.at(overlaps, (before["best"].to_numpy(), _numbers(before["label"], old)), 1)
    overlaps = overlaps[len(known) :]
    names = {row: old[column] for row, column in match(overlaps).items()}

    taken = {*known, *old}
    unused = (name for n in count(1) if (name := f"class_{n}") not in taken)
    sizes = np.bincount(best, minlength=n_classes)[len(known) :]
    for row in np.argsort(-sizes, kind="stable").tolist():
        names[row] = names.get(row) or next(unused)
    return known + [names[row] for row in range(len(sizes))]
