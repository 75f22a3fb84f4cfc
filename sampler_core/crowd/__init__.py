"""Learning across cases: true labels, base rates, confusions and what each reader is worth.

`screening` finds the readers who say nothing, and `answers` lays out what the rest said. `skills`
and `confusions` are two `fits` of the true labels, which `blend` averages with the vote. `prior`
turns the result into each case's Plackett-Luce prior. `learn` finds all that the cases share, with
the help of `hidden_readers`, and `infer` gives each case its posterior. `rankings` takes Python
objects.
"""
