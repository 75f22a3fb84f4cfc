"""A table's cells to a row an answer, one module a layout."""
