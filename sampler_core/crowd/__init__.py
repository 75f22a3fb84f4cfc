"""Learning across cases: true labels, base rates, confusions and each reader's habits.

`events` and `layout` put cases in flat arrays. `kernel` samples each case given the shared
`parameters`, and `shared` samples those given the cases. `learn` runs both, and `infer` only the
first, whose draws `posterior` summarises. `fit` adds the checks and the `calibration`, and
`rankings` lets Python objects in.
"""
