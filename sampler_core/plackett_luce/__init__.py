"""Rankings to plausibilities under the Plackett-Luce model.

A case travels through the modules in this order: `rankings` (as given), `patterns` (without
names), `races` (as the model sees it), `rooms` and `packing` (in flat arrays with others),
`kernel` (sampled) and `posterior` (summarised). `fit` leads it there.
"""
