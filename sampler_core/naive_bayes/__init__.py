"""Labels for documents under the Naive Bayes model.

A corpus and its given `labels` travel through the modules in this order: `blocks` (in flat arrays),
`kernel` (sampled), `chains` (averaged), `tuning` (judged on hidden `folds`), `calibration` and
`classifier` (kept for further documents). `fit` leads them there.
"""
