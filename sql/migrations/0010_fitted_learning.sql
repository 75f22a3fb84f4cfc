-- The shared parameters are one fit, where they were draws of Markov chains. No view reads the
-- draws, and the next run that learns replaces them. Its cases' results stay as they are.
alter table _plausibly.learnings drop column ties;
alter table _plausibly.learnings drop column rhat;
alter table _plausibly.learnings drop column ess;
alter table _plausibly.learnings drop column converged;
alter table _plausibly.learnings add column n_labels integer;
-- Hidden readers' log loss under the flat prior, less that under the learned. NULL if not compared.
alter table _plausibly.learnings add column gain double;
-- These are NULL if the prior is flat. `weight` is now that of the confusions, among the two fits.
alter table _plausibly.learnings add column vote_weight double;
alter table _plausibly.learnings add column concentration double;
alter table _plausibly.learnings add column row_weight double;
alter table _plausibly.learnings add column sharpness double;

-- `base_rates` has one for each fit, and `share` is the label's share of all mistakes.
alter table _plausibly.learned_labels drop column own_shapes;
alter table _plausibly.learned_labels drop column other_shapes;
alter table _plausibly.learned_labels add column low float;  -- of its base rate
alter table _plausibly.learned_labels add column high float;
alter table _plausibly.learned_labels add column guess float;  -- how often a guess is this label
alter table _plausibly.learned_labels add column silence float;  -- of its one-sided readers, as evidence
alter table _plausibly.learned_labels add column n_answers float;  -- to cases where it is true
alter table _plausibly.learned_labels add column n_right float;

alter table _plausibly.learned_pairs drop column shapes;
alter table _plausibly.learned_pairs add column n_given float;

alter table _plausibly.learned_readers drop column factors;
alter table _plausibly.learned_readers add column votes boolean;
alter table _plausibly.learned_readers add column is_fitted boolean;
alter table _plausibly.learned_readers add column is_one_sided boolean;
alter table _plausibly.learned_readers add column knows float;
alter table _plausibly.learned_readers add column shown_accuracy float;
alter table _plausibly.learned_readers add column confusions float[];  -- by given and true label

alter table _plausibly.runs add column learned boolean;
