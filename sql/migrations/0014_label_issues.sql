-- The chance that a known label is wrong, and the likeliest class if it is. NULL if it was not checked.
alter table _plausibly.documents add column p_wrong double;
alter table _plausibly.documents add column suggested_label varchar;
