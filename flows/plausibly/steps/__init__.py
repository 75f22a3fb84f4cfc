"""A run's steps, as plain functions: attempt, pull, check, sample, label, publish, export."""
