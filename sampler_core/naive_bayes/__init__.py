"""Labels for documents under the Naive Bayes model, pooled with a logistic regression.

A corpus and its given `labels` travel through the modules in this order: `blocks` (in flat arrays),
`kernel` (sampled), `chains` (averaged), `reading` and `classifier` (kept for further documents).
A reading hides `folds` of the known labels, and from them gets its `pooling` with the regression of
`teaching`, the labels' `noise`, and its `calibration`. `fit` leads them there.
"""
