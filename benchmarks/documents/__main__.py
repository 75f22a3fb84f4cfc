"""Labelling documents and finding wrong labels, beside other methods."""

from benchmarks.documents.embedded import discovery, embeddings, growth, markers, queue
from benchmarks.documents.speed import speed
from benchmarks.documents.words import sweep, words
from benchmarks.documents.wrong_labels import wrong_labels
from benchmarks.figures import run_parts

if __name__ == "__main__":
    parts = growth, speed, wrong_labels, embeddings, words, queue, markers, discovery, sweep
    run_parts(__doc__, "documents", *parts)
