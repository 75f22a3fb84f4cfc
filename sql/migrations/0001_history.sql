-- History is kept as changes. A row held in its analysis from the run `since_run` up to, but not
-- including, the run `until_run`, which is NULL while the row still holds.

create table _plausibly.runs (
    run_id integer not null,
    analysis varchar not null,
    attempt varchar not null,  -- names its start record, so that a run is entered only once
    status varchar not null,
    started_at timestamptz not null,
    seconds double,
    device varchar,
    settings json not null,
    version varchar not null,
    cases_fitted integer,
    cases_reused integer,
    cases_removed integer,
    rankings_rejected integer,
    documents_labelled integer,
    estimated_accuracy double,
    error varchar
);

create table _plausibly.catalogue (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    label varchar not null,
    description varchar,
    category varchar
);

create table _plausibly.rankings (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    case_id varchar not null,
    reader_id varchar,
    round varchar,
    label varchar not null,
    place integer not null,  -- 1, 2, 3 without gaps; equal in a tie
    weight bigint not null,
    omitted varchar not null
);

create table _plausibly.rejects (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    kind varchar not null,
    id varchar,
    reader_id varchar,
    round varchar,
    reason varchar not null
);

-- One row for each time that a case was fitted.
create table _plausibly.fits (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    case_id varchar not null,
    content_hash varchar not null,
    n_rankings bigint not null,
    label varchar not null,
    certainty double not null,
    plausibility double not null,
    runner_up varchar,
    runner_up_certainty double,
    n_unlisted integer not null,
    unlisted_plausibility double not null,
    unlisted_p_top1 double not null,
    rhat double not null,
    ess double not null,
    converged boolean not null
);

-- One row for each listed label of a fit, which is found by `since_run` and `case_id`.
create table _plausibly.fitted_labels (
    since_run integer not null,
    case_id varchar not null,
    label varchar not null,
    plausibility double not null,
    rank integer not null,
    sd double not null,
    q05 double not null,
    q95 double not null,
    p_top1 double not null,
    p_top3 double not null,
    irn double,
    mcse double not null,
    draws float[]
);
