"""Prefect and Dask, which no other package imports."""

import os

# Prefect reads this as it loads. The records are often medical: nothing leaves the machine unasked.
os.environ.setdefault("DO_NOT_TRACK", "1")
