"""The documents in, their classes out."""

from itertools import count
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plausibly.errors import InputError
from plausibly.models.documents.encoder import embed
from plausibly.models.documents.model_files import find_model
from plausibly.models.documents.options import DocumentOptions
from plausibly.models.documents.tables import NamedClassifier, corpus_tables, labelled_tables
from plausibly.models.numbering import numbers
from plausibly.models.protocol import Batch, Tables
from sampler_core import Corpus, CorpusTooLargeError, fit_documents
from sampler_core.naive_bayes.chains import pair_by_overlap
from sampler_core.naive_bayes.familiarity import Wording
from sampler_core.plackett_luce.unlisted import spread_unlisted

# No class is quite ruled out, as a case's true label may be none of the classes.
_LEAST_CHANCE = 1e-9


def embed_texts(batch: Batch, model: str) -> Tables:
    """Return the rows of `embeddings`."""
    texts = batch.tables["texts"].sort("text_hash")
    vectors = embed(find_model(model), texts["text"].to_list(), batch.progress)
    return {"embeddings": texts.select("text_hash", vector=pl.Series(vectors).arr.to_list())}


def label_documents(batch: Batch, options: DocumentOptions) -> Tables:
    """Return the rows of `corpora` and its details."""
    documents = batch.tables["documents"].sort("document_id")
    classes = batch.tables["named"].sort("label")
    vocabulary = batch.tables["words"]["word"].unique().sort()
    corpus = _count_words(batch.tables["words"], documents["document_id"], vocabulary)
    n_classes = options.classes or len(classes)
    try:
        fitted = fit_documents(
            corpus,
            n_classes,
            known=numbers(documents["known_label"], classes["label"]),
            priors=_readers_priors(batch.tables, documents["case_id"], classes, n_classes),
            embeddings=_embeddings(batch.tables, documents),
            device=batch.device,
            progress=lambda share: batch.progress(share * len(documents)),
            **options.model_dump(exclude={"classes", *options.unhashed}),
        )
    except CorpusTooLargeError as error:
        raise InputError(
            f"The documents are too many: {error}. Split them, or use fewer classes."
        ) from error

    best = pl.Series("best", fitted.probabilities.argmax(axis=1))
    before = documents.select("document_id", best).join(
        batch.tables["discovered"], on="document_id"
    )
    names = pl.Series(_name_classes(classes["label"].to_list(), n_classes, best.to_numpy(), before))
    is_read = documents["known_label"].is_not_null() | documents["case_id"].is_not_null()
    wording = Wording.of(corpus, is_read.to_numpy())
    stored = NamedClassifier(names, vocabulary, fitted.classifier, wording)
    figures: dict[str, Any] = {
        **{n: getattr(fitted, n) for n in ("estimated_accuracy", "word_prior", "class_prior")},
        **{n: getattr(stored.classifier, n) for n in ("concentration", "word_weight")},
    }
    unit = batch.tables["unit"].select("basis", "embedder", "n_documents")
    return {
        **corpus_tables(documents, corpus, fitted, stored, is_read.to_numpy()),
        "classes": pl.DataFrame(
            {"label": names, "discovered": np.arange(n_classes) >= len(classes)}
        ),
        "corpora": unit.with_columns(
            **{name: pl.lit(figure, pl.Float64) for name, figure in figures.items()}
        ),
        "classifiers": stored.as_row(),
    }


def classify_documents(batch: Batch) -> Tables:
    """Return the rows of `classifications` and their chances, by the stored classifier."""
    stored = NamedClassifier.from_row(batch.tables["classifiers"])
    documents, words = batch.tables["documents"].sort("document_id"), batch.tables["words"]
    vocabulary = pl.concat([stored.words, words["word"].unique().sort()]).unique(
        maintain_order=True
    )
    corpus = _count_words(words, documents["document_id"], vocabulary)
    classes = pl.DataFrame({"label": stored.labels}).join(
        batch.tables["named"], on="label", how="left", maintain_order="left"
    )
    priors = _readers_priors(
        batch.tables, documents["case_id"], classes.fill_null(False), len(classes)
    )
    chances, typicality = stored.classifier.classify(
        corpus,
        priors={at: prior for at, prior in priors.items() if prior.any()},
        embeddings=_embeddings(batch.tables, documents),
    )
    labelled, likely = labelled_tables(documents, stored.labels, chances)
    batch.progress(len(documents))
    measures = {"familiarity": stored.wording.familiarity(corpus), "typicality": typicality}
    return {
        "classifications": labelled.hstack(pl.DataFrame(measures).fill_nan(None)),
        "classification_chances": likely,
    }


def _embeddings(tables: Tables, documents: pl.DataFrame) -> NDArray[np.float32] | None:
    """Return a row for each document, of zeros if it has no embedding."""
    key, found = ("document_id", "vectors") if "vectors" in tables else ("text_hash", "embeddings")
    if found not in tables or tables[found].is_empty():
        return None
    given = tables[found].unique(key, maintain_order=True)
    vectors = given["vector"].list.to_array(len(given["vector"][0])).to_numpy()
    rows = numbers(documents[key], given[key])
    vectors = vectors[rows].astype(np.float32, copy=False)
    vectors[rows < 0] = 0
    return vectors


def _count_words(words: pl.DataFrame, ids: pl.Series, vocabulary: pl.Series) -> Corpus:
    numbered = numbers(words["document_id"], ids), numbers(words["word"], vocabulary)
    return Corpus.of(*numbered, words["count"].to_numpy(), len(ids))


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
    names = {row: old[column] for row, column in pair_by_overlap(overlaps).items()}

    taken = {*known, *old}
    unused = (name for n in count(1) if (name := f"class_{n}") not in taken)
    sizes = np.bincount(best, minlength=n_classes)[len(known) :]
    for row in np.argsort(-sizes, kind="stable").tolist():
        names[row] = names.get(row) or next(unused)
    return known + [names[row] for row in range(len(sizes))]
