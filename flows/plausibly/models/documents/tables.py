"""The documents' probabilities as the rows that are published."""

import numpy as np
import polars as pl

from sampler_core import Corpus, DocumentLabels
from sampler_core.naive_bayes.familiarity import familiarity
from sampler_core.naive_bayes.words import telling_words

# A document keeps its top two labels, and up to this many in all that have at least this chance.
MOST_LABELS, LEAST_CHANCE = 20, 0.001
MOST_WORDS = 20


def document_tables(
    documents: pl.DataFrame,
    names: pl.Series,
    corpus: Corpus,
    vocabulary: pl.Series,
    fitted: DocumentLabels,
) -> dict[str, pl.DataFrame]:
    """Return the rows of `documents`, `document_classes` and `class_words`."""
    order = np.argsort(-fitted.probabilities, axis=1, kind="stable")[:, :MOST_LABELS]
    chances = np.take_along_axis(fitted.probabilities, order, axis=1).astype(np.float64)
    kept = chances >= LEAST_CHANCE
    kept[:, :2] = chances[:, :2] > 0
    runners_up = np.where(kept[:, 1:2].any(axis=1), order[:, :2][:, -1], -1)
    classes, words, weights = telling_words(corpus, order[:, 0], MOST_WORDS)

    def named(numbers: np.ndarray) -> pl.Series:
        return names.gather(pl.Series(numbers).replace(-1, None))

    is_read = (
        documents["known_label"].is_not_null() | documents["case_id"].is_not_null()
    ).to_numpy()
    hidden = pl.DataFrame(
        fitted.hidden_chances, ["certainty", "probability"], orient="row"
    ).fill_nan(None)
    source = (
        pl.when(pl.col("known_label").is_not_null())
        .then(pl.lit("known"))
        .when(pl.col("case_id").is_not_null())
        .then(pl.lit("readers"))
        .otherwise(pl.lit("model"))
    )
    return {
        "documents": documents.select(
            "document_id",
            "case_id",
            label=named(order[:, 0]),
            probability=chances[:, 0],
            runner_up=named(runners_up),
            source=source,
            hidden_guess=named(fitted.hidden_guesses),
            hidden_certainty=hidden["certainty"],
            hidden_probability=hidden["probability"],
            familiarity=familiarity(corpus, is_read) if is_read.any() else pl.lit(None, pl.Float64),
        ),
        "document_classes": pl.DataFrame(
            {
                "document_id": documents["document_id"].gather(np.nonzero(kept)[0]),
                "label": named(order[kept]),
                "probability": chances[kept],
            }
        ),
        "class_words": pl.DataFrame(
            {"label": named(classes), "word": vocabulary.gather(words), "weight": weights}
        ).with_columns(rank=pl.int_range(1, pl.len() + 1).over("label")),
    }
