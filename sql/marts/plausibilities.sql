-- One row per case and label that a reader listed.
-- Reads: intermediate/fitted_labels
--   case_id (key): The case.
--   label (key): A label that a reader of the case listed.
--   plausibility: Posterior mean of the label's share of the case.
--   rank: Place within the case by plausibility, from 1. Equal plausibilities share a rank.
--   sd: Posterior standard deviation of the share.
--   q05: The share is below this with probability 0.05.
--   q95: The share is below this with probability 0.95.
--   p_top1: Chance of being the most plausible label, or if the run learned the true one.
--   p_top3: Chance of being among the three most plausible labels. If the run learned, at least p_top1.
--   irn: Inverse rank normalisation, a simple baseline. NULL if a ranking of the case is unseen.
--   mcse: Monte Carlo standard error of plausibility.

from {{ ref('intermediate/fitted_labels') }} where listed
