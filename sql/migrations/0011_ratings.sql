alter table _plausibly.runs add column scores_fitted bigint;

-- The cleaned ratings. `nth` numbers a reader's ratings of a case, and all the anonymous ones.
create table _plausibly.given_ratings (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    case_id varchar not null,
    question varchar not null,
    reader_id varchar,
    nth integer not null,
    rating double not null,
    is_trusted boolean  -- NULL if no reader of the question is
);

-- One row for each time that an analysis learned a question. The next three tables belong to it by
-- `since_run` and `question`. A list of floats has a number for each draw, on the latent axis.
create table _plausibly.scales (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    question varchar not null,
    content_hash varchar not null,
    basis varchar not null,  -- its options
    n_cases bigint not null,
    points double[] not null,
    cutpoints float[] not null,  -- all the draws of each in turn
    means float[] not null,
    spreads float[] not null,
    stranger_noises float[] not null,
    proxy_effects float[] not null,
    proxy_weight double not null
);

create table _plausibly.raters (
    since_run integer not null,
    question varchar not null,
    reader_id varchar,  -- NULL for the anonymous
    flag varchar,
    leniency double,  -- these three are on the question's own scale
    se double,
    noise double,
    pool_share double not null,
    leniencies float[] not null,
    noises float[] not null,
    proxy_centre double,
    proxy_weight double not null
);

create table _plausibly.segment_effects (
    since_run integer not null,
    question varchar not null,
    segment varchar not null,
    effects float[] not null
);

create table _plausibly.rating_checks (
    since_run integer not null,
    question varchar not null,
    name varchar not null,
    claimed double not null,
    observed double not null,
    se double not null,
    passed boolean,
    n_cases integer not null
);

create table _plausibly.scores (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    case_id varchar not null,
    question varchar not null,
    content_hash varchar not null,
    score double not null,
    low double not null,
    high double not null,
    p_near double not null,  -- that the truth is within an eighth of the scale of `score`
    p_high double not null,  -- that it is in the upper half of the scale
    probabilities float[] not null,  -- of each point; empty if the scale is continuous
    mean double not null,
    n_ratings integer not null,
    n_heard integer not null,  -- readers who are not flagged
    converged boolean not null
);
