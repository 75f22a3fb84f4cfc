"""Scores from ratings, under an ordered probit in which each reader has a leniency and a noise.

Each question is fitted on its own. `screening` sets aside the readers who say nothing. `learn`
samples the rest jointly with `kernel`, and keeps some draws of the parameters that all cases share.
Given one such draw a case has a single unknown, so `scores` integrates over it, and averages.
"""
