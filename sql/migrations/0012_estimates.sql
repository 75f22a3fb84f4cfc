-- The cleaned segments. A case has one cluster, on all its rows.
create table _plausibly.case_segments (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    case_id varchar not null,
    segment varchar not null,
    cluster varchar
);

-- A learning's chances of the labels of its gold cases, each with its own gold hidden.
create table _plausibly.held_out_labels (
    since_run integer not null,
    case_id varchar not null,
    label varchar not null,
    probability double not null
);

-- Likewise the other readers' prediction of each case that trusted readers rated, on a scale of its own.
create table _plausibly.held_out_ratings (
    since_run integer not null,
    question varchar not null,
    case_id varchar not null,
    proxy double not null
);

alter table _plausibly.scores add column proxy double;
alter table _plausibly.scores add column shared_sd double;  -- the doubt that it owes to its question's learning
