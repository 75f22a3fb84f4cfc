"""Ratings: accuracy beside the plain mean and sureal, agreement, tags, speed and growth."""

from benchmarks.figures import run_parts
from benchmarks.ratings.accuracy import agreement, tags, video
from benchmarks.ratings.speed import command, growth, nuts

if __name__ == "__main__":
    # The commands come first, as a child's peak memory starts from its parent's.
    run_parts(__doc__, "ratings", growth, command, tags, nuts, video, agreement)
