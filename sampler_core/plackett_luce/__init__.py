"""Rankings to plausibilities under the Plackett-Luce model.

A case travels through the modules in this order: `columns` (as given), `canonical` (without
names), `events` (as choices), `buckets` and `packing` (in flat arrays with others), `kernel`
(sampled) and `posterior` (summarised). `fit` leads it there, and `rankings` lets Python objects in.
"""
