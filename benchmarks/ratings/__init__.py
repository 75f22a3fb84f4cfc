"""Ratings: accuracy beside the plain mean and sureal, agreement, tags, speed and growth."""
