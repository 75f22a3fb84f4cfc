"""Rankings to plausibilities under the Plackett-Luce model.

A case travels through the modules in this order: `columns` (as given), `canonical` (without
names), `events` (as choices), `packing` (in flat arrays with others), `kernel` (sampled) and
`posterior` (summarised). `fit` and `sampling` lead it there, or to `dirichlet` if it needs no
sampling, or to `stiff` if it mixes slowly. `rankings` lets Python objects in.
`means` does without sampling where only the means are wanted, and `checks` tries any forecasts.
"""
