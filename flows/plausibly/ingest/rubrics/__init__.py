"""Telling from a table's first rows which columns hold ratings, and which their ids."""
