"""Files, frames and Postgres tables to checked rows.

A format gives a `Table` of text. From it `cells` gathers the columns that `headers` picks, and a
layout makes those long. A labelling tool's export gives such `Cells` directly. The input table's
kind checks them, which gives a file's `Part`, and `rows` makes one table of a load's parts.

`protocol` says what a layout and a kind declare, and `registry` lists them. Where a file doesn't
fit, `guesses`, `roles` and `rubrics` propose other options, and `parts` tries them before any is
offered.
"""
