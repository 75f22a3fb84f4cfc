"""Labels for documents under the Naive Bayes model.

A corpus travels through the modules in this order: `corpus` (as given), `blocks` (in flat arrays),
`kernel` (sampled), `model` (several chains, averaged), `folds` (judged on hidden labels) and
`calibration`. `fit` leads it there.
"""
