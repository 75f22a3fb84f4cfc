"""The steps of a run, as plain functions: attempt, pull, check, sample, label, publish."""
