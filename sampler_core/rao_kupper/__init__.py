"""Leaderboards from matches, under the model of Rao and Kupper.

The parameters are one vector: each label's log strength, each effect's coefficient, and last the
number whose softplus is the margin. `learn` fits what the votes are worth and how strengths drift.
`mode` finds the normal distribution that is nearest to the posterior, `kernel` corrects it by
sampling, and `fit` does that for each board.

The dense algebra is NumPy's, as importing SciPy's takes longer than finding a usual mode.
"""
