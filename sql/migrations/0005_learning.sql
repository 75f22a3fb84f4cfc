-- The known true label of a case that has rankings.
create table _plausibly.gold (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    case_id varchar not null,
    label varchar not null
);

-- One row for each time that an analysis learned from all its cases, or checked its fit on them.
-- The next four tables belong to it by `since_run`.
create table _plausibly.learnings (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    content_hash varchar not null,
    basis varchar not null,  -- a hash of its options and gold
    n_cases bigint not null,
    -- These are NULL if it only checked.
    is_dense boolean,  -- whether readers have confusions of their own
    ties double,
    weight double,
    temperature double,
    rhat double,
    ess double,
    converged boolean
);

-- Each list has a number for each stored value of the parameters: first the full variant's, and
-- then as many for the one with equal readers.
create table _plausibly.learned_labels (
    since_run integer not null,
    label varchar not null,
    share float not null,
    base_rates float[] not null,
    own_shapes float[] not null,
    other_shapes float[] not null  -- of all the labels that have no pair with it, together
);

create table _plausibly.learned_pairs (
    since_run integer not null,
    true_label varchar not null,
    given_label varchar not null,
    shapes float[] not null
);

create table _plausibly.learned_readers (
    since_run integer not null,
    reader_id varchar,  -- NULL for the average reader
    factors float[] not null  -- the full variant's, by value, true label and given label
);

create table _plausibly.checks (
    since_run integer not null,
    name varchar not null,
    claimed double not null,
    observed double not null,
    se double not null,
    passed boolean,
    n_cases integer not null
);

-- A learned fit also has rows for its likeliest unlisted labels, and its columns that begin with
-- "unlisted" are of the labels that have no row. The new columns are NULL in other fits.
alter table _plausibly.fits add column n_labels integer;  -- in the catalogue at the time
alter table _plausibly.fits add column named_plausibility double;  -- of those rows together
alter table _plausibly.fitted_labels add column listed boolean;
alter table _plausibly.fitted_labels add column p_full double;  -- p_top1 in the full variant
alter table _plausibly.fitted_labels alter column sd drop not null;
alter table _plausibly.fitted_labels alter column q05 drop not null;
alter table _plausibly.fitted_labels alter column q95 drop not null;
alter table _plausibly.fitted_labels alter column p_top3 drop not null;
alter table _plausibly.fitted_labels alter column mcse drop not null;

-- A hash of the SQL that an analysis's views and macros were last made from.
create table _plausibly.marts (
    analysis varchar not null,
    source_hash varchar not null
);
