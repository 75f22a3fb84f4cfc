"""What a team would otherwise use to label documents. Each returns a result for each setting."""

import numpy as np
import scipy
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

Labels = NDArray[np.str_]  # "" where not known
WORD = r"(?u)[^\W_]+"


def em_naive_bayes(texts: list[str], known: Labels) -> list[Labels]:
    """Ten rounds of EM at each of several smoothings. The best in hindsight is the one scored."""
    counts = CountVectorizer(token_pattern=WORD).fit_transform(texts)
    classes = np.unique(known[known != ""])
    given = (known[:, None] == classes).astype(float)
    results = []
    for smoothing in (0.003, 0.01, 0.03, 0.1, 0.3, 1):
        chances = given
        for _ in range(10):
            words = counts.T @ chances + smoothing
            logs = counts @ np.log(words / words.sum(axis=0)) + np.log(chances.sum(axis=0))
            odds = np.exp(logs - logs.max(axis=1, keepdims=True))
            chances = np.where(known[:, None] != "", given, odds / odds.sum(axis=1, keepdims=True))
        results.append(classes[chances.argmax(axis=1)])
    return results


def logistic_regression(texts: list[str], known: Labels) -> list[Labels]:
    """TF-IDF, at each of several strengths of regularisation. The best in hindsight is scored."""
    features = TfidfVectorizer(token_pattern=WORD, sublinear_tf=True).fit_transform(texts)
    models = (LogisticRegression(C=c, max_iter=300) for c in (1, 10, 100))
    return [m.fit(features[known != ""], known[known != ""]).predict(features) for m in models]


def on_embeddings(vectors: NDArray[np.float32], known: Labels) -> list[Labels]:
    """Logistic regression at each of several strengths. The best in hindsight is scored."""
    models = (LogisticRegression(C=c, max_iter=300) for c in (1, 10, 100))
    return [m.fit(vectors[known != ""], known[known != ""]).predict(vectors) for m in models]


def by_cleanlab(
    texts: list[str], vectors: NDArray[np.float32] | None, known: Labels, seed: int
) -> list[NDArray[np.intp]]:
    """Order the labels, most suspect first, from five folds of logistic regression.

    It reads TF-IDF. Given embeddings, it reads those alone, and then both side by side.
    """
    from cleanlab.rank import get_label_quality_scores

    words = TfidfVectorizer(token_pattern=WORD, sublinear_tf=True).fit_transform(texts)
    readings = [words] if vectors is None else [vectors, scipy.sparse.hstack([words, vectors])]
    classes = np.unique(known, return_inverse=True)[1]
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    orders = []
    for features in readings:
        for model in (LogisticRegression(C=c, max_iter=300) for c in (1, 10, 100)):
            chances = cross_val_predict(model, features, classes, cv=folds, method="predict_proba")
            orders.append(np.argsort(get_label_quality_scores(classes, chances), kind="stable"))
    return orders


def with_neighbours(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Average each embedding with its ten nearest."""
    graph = kneighbors_graph(vectors, 11, metric="cosine", include_self=True)
    return np.asarray(normalize(graph @ vectors), np.float32)
