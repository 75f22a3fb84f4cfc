"""The documents' probabilities and their classifier as the rows that are published."""

from io import BytesIO
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sampler_core import Corpus, DocumentLabels
from sampler_core.naive_bayes.classifier import Classifier
from sampler_core.naive_bayes.familiarity import Wording
from sampler_core.naive_bayes.review import review_order
from sampler_core.naive_bayes.words import telling_words

# A document keeps its top two labels, and up to this many in all that have at least this chance.
MOST_LABELS, LEAST_CHANCE = 20, 0.001
MOST_WORDS = 20


class NamedClassifier(NamedTuple):
    """A classifier, with the names of its classes and words."""

    labels: pl.Series
    words: pl.Series
    classifier: Classifier
    wording: Wording

    def as_row(self) -> pl.DataFrame:
        """Return the row of `classifiers`."""
        np.savez(file := BytesIO(), **self.classifier.as_arrays(), **self.wording._asdict())
        names = {"labels": self.labels.implode(), "words": self.words.implode()}
        return pl.DataFrame({**names, "arrays": [file.getvalue()]})

    @classmethod
    def from_row(cls, row: pl.DataFrame) -> Self:
        """Read a row of `classifiers`."""
        arrays = dict(np.load(BytesIO(row["arrays"][0])))
        wording = Wording(*map(arrays.pop, Wording._fields))
        return cls(row["labels"][0], row["words"][0], Classifier.from_arrays(arrays), wording)


def labelled_tables(
    documents: pl.DataFrame, names: pl.Series, probabilities: NDArray[np.float32]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return each document's label, and its likely ones. A known label need not be a class."""
    order = np.argsort(-probabilities, axis=1, kind="stable")[:, :MOST_LABELS]
    chances = np.take_along_axis(probabilities, order, axis=1).astype(np.float64)
    is_known = documents["known_label"].is_not_null()
    kept = chances >= LEAST_CHANCE
    kept[:, :2] = chances[:, :2] > 0
    kept[is_known.to_numpy()] = False
    source = (
        pl.when(is_known)
        .then(pl.lit("known"))
        .when(pl.col("case_id").is_not_null())
        .then(pl.lit("readers"))
        .otherwise(pl.lit("model"))
    )
    labelled = documents.select(
        "document_id",
        "case_id",
        label=pl.coalesce("known_label", _named(names, order[:, 0])),
        probability=np.where(is_known, 1, chances[:, 0]),
        runner_up=_named(names, np.where(kept[:, 1:2].any(axis=1), order[:, :2][:, -1], -1)),
        source=source,
    )
    likely = pl.DataFrame(
        {
            "document_id": documents["document_id"].gather(np.nonzero(kept)[0]),
            "label": _named(names, order[kept]),
            "probability": chances[kept],
        }
    )
    return labelled, likely.vstack(labelled.filter(is_known).select(likely.columns))


def corpus_tables(
    documents: pl.DataFrame,
    corpus: Corpus,
    fitted: DocumentLabels,
    stored: NamedClassifier,
    is_read: NDArray[np.bool_],
) -> dict[str, pl.DataFrame]:
    """Return the rows of `documents`, `document_classes` and `class_words`."""
    labelled, likely = labelled_tables(documents, stored.labels, fitted.probabilities)
    classes, words, weights = telling_words(corpus, fitted.probabilities.argmax(axis=1), MOST_WORDS)
    informative = review_order(corpus, fitted.directions, fitted.probabilities)
    places = pl.Series([None] * len(documents), dtype=pl.Int32)
    measures = {
        "content_hash": documents["content_hash"],
        "hidden_guess": _named(stored.labels, fitted.hidden_guesses),
        "hidden_certainty": fitted.hidden_chances[:, 0],
        "hidden_probability": fitted.hidden_chances[:, 1],
        "p_wrong": fitted.p_wrong,
        "suggested_label": _named(stored.labels, fitted.suggested),
        "familiarity": stored.wording.familiarity(corpus, is_read),
        "typicality": fitted.typicality,
        "lesson": places.scatter(informative, np.arange(len(informative)) + 1),
    }
    told = {"label": _named(stored.labels, classes), "word": stored.words.gather(words)}
    return {
        "documents": labelled.hstack(pl.DataFrame(measures).fill_nan(None)),
        "document_classes": likely,
        "class_words": pl.DataFrame({**told, "weight": weights}).with_columns(
            rank=pl.int_range(1, pl.len() + 1).over("label")
        ),
    }


def _named(names: pl.Series, numbers: NDArray[np.integer]) -> pl.Series:
    return names.gather(pl.Series(numbers).replace(-1, None))
