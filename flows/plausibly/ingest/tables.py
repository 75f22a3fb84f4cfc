"""The input tables: their columns and their units. `kinds/` has how each is loaded."""

from typing import Literal

from plausibly.inputs import InputTable

Omitted = Literal["below", "unseen"]

MAX_WEIGHT = 1_000_000_000
MAX_COUNT = 1_000_000_000
# What --column calls the two labels of a comparison that is loaded as a ranking.
RIVALS = "model_a", "model_b"

RANKINGS = InputTable(
    name="rankings",
    noun="ranking",
    required=("case_id", "reader_id", "label", "rank"),
    optional=("weight", "round", "omitted"),
    unit=("case_id", "reader_id", "round"),
    answer=("label", "rank"),
    help="The table or view of rankings, as name or schema.name, or none.",
    is_made_with_the_others=True,
    types={"rank": "double", "weight": "bigint"},
    numbered="round",
    may_append=True,
)
LABELS = InputTable(
    name="labels",
    noun="label",
    required=("label",),
    optional=("description", "category"),
    unit=("label",),
    answer=("label",),
    help="The table or view that is the catalogue, or none for every label in the rankings.",
    is_made_with_the_others=True,
)
GOLD = InputTable(
    name="gold",
    noun="gold label",
    required=("case_id", "label"),
    optional=(),
    unit=("case_id",),
    answer=("label",),
    help="The table or view of known true labels, or none.",
)
DOCUMENTS = InputTable(
    name="documents",
    noun="document",
    required=("document_id",),
    optional=("text", "known_label", "case_id", "embedding"),
    unit=("document_id",),
    answer=("document_id",),
    help="The table or view of documents, or none.",
    is_made_with_the_others=True,
    types={"embedding": "float[]"},
    merges=True,
    late=("embedding",),
    vector="embedding",
    identity=("text",),
    outcome="known_label",
    may_append=True,
)
WORD_COUNTS = InputTable(
    name="word_counts",
    noun="document",
    required=("document_id", "word", "count"),
    optional=(),
    unit=("document_id",),
    answer=("word", "count"),
    help="The table or view of word counts, or none.",
    is_made_with_the_others=True,
    types={"count": "bigint"},
)
PREDICTIONS = InputTable(
    name="predictions",
    noun="prediction",
    required=("model", "case_id", "label", "score"),
    optional=(),
    unit=("model", "case_id"),
    answer=("label", "score"),
    help="The table or view of models' predictions, or none.",
    types={"score": "double"},
    may_append=True,
)
MATCHES = InputTable(
    name="matches",
    noun="match",
    required=("label_a", "label_b", "winner"),
    optional=("match_id", "weight", "reader_id", "case_id", "board", "played_at"),
    unit=("match_id",),
    answer=("label_a", "label_b"),
    help="The table or view of matches between two labels, or none.",
    types={"weight": "double", "played_at": "timestamp"},
    late=("played_at",),
    numbered="match_id",
    family="effect_",
    identity=("label_a", "label_b", "reader_id", "case_id", "board"),
    outcome="winner",
    may_append=True,
)
RATINGS = InputTable(
    name="ratings",
    noun="rating",
    required=("case_id", "rating"),
    optional=("reader_id", "question", "round"),
    unit=("case_id", "reader_id", "question", "round"),
    answer=("rating",),
    help="The table or view of ratings on a scale, or none.",
    types={"rating": "double"},
    numbered="round",
    may_append=True,
)
SEGMENTS = InputTable(
    name="segments",
    noun="segment",
    required=("case_id", "segment"),
    optional=("cluster",),
    unit=("case_id", "segment"),
    answer=("segment",),
    help="The table or view that puts cases in segments, such as systems or months, or none.",
)
