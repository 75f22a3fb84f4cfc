"""One sweep of the documents: its speed against the original's, and the error of blocks."""

import importlib
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.documents.peers import WORD
from sampler_core import Corpus, fit_documents
from sampler_core.naive_bayes.chains import CHAINS

_SWEEPS = 100


def compare_speed(originals: Path, name: str, texts: list[str], n_classes: int) -> None:
    """Print wall time over sweeps done, warm, with no known labels. Plausibly uses every core."""
    sys.path.append(str(originals))
    original: Any = importlib.import_module("naive_bayes_gibbs")
    counts = CountVectorizer(token_pattern=WORD).fit_transform(texts).toarray()
    # It reads this global, and on real text its draw fails when rounding passes a total of 1.
    original.corpus = counts
    original.multinomial_sample = lambda logs: np.argmax(logs + np.random.gumbel(size=len(logs)))
    sampler = original.GibbsSampler(
        np.ones(n_classes), np.ones((n_classes, counts.shape[1])), counts
    )
    before = _best_of_two(lambda: list(sampler.run(2))) / 2

    corpus = Corpus.of_matrix(counts)
    print(f"A sweep of {name}: the original {before:.2f} s", end="")
    for model, textbook in ("default", False), ("textbook", True):
        options: dict[str, Any] = {"textbook": textbook, "sweeps": _SWEEPS}
        seconds = (
            _best_of_two(partial(fit_documents, corpus, n_classes, **options)) / CHAINS / _SWEEPS
        )
        print(f"; {model} {1000 * seconds:.1f} ms, {before / seconds:.0f} times faster", end="")
    print(flush=True)


def measure_blocks(texts: list[str], known: list[str], truth: list[str]) -> None:
    """Print the blocked sweep's distance from the exact one, beside that between two seeds."""
    counts = CountVectorizer(token_pattern=WORD).fit_transform(texts).tocoo()
    corpus = Corpus.of(counts.row, counts.col, counts.data, len(texts))
    names, classes = np.unique(truth, return_inverse=True)
    rest = np.array(known) == ""
    fit = partial(fit_documents, corpus, len(names), known=np.where(rest, -1, classes))
    reference = fit(exact=True).probabilities[rest]
    for name, exact in ("The exact sweep, another seed", True), ("The blocked sweep", False):
        chances = fit(exact=exact, seed=1).probabilities[rest]
        print(
            f"{name}: accuracy {np.mean(chances.argmax(1) == classes[rest]):.3f}, "
            f"same label {np.mean(chances.argmax(1) == reference.argmax(1)):.3f}, "
            f"total variation {np.abs(chances - reference).sum(axis=1).mean() / 2:.3f}"
        )


def _best_of_two(work: Callable[[], object]) -> float:
    times = []
    for _ in range(2):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
