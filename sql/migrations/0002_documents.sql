-- One row for each time that an analysis's documents were labelled. They are one unit, and the
-- other tables here belong to it by `since_run`.
create table _plausibly.corpora (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    content_hash varchar not null,
    estimated_accuracy double,
    word_prior double not null,
    class_prior double not null
);

create table _plausibly.classes (
    since_run integer not null,
    label varchar not null,
    discovered boolean not null
);

create table _plausibly.class_words (
    since_run integer not null,
    label varchar not null,
    word varchar not null,
    rank integer not null,
    weight double not null
);

create table _plausibly.documents (
    since_run integer not null,
    document_id varchar not null,
    case_id varchar,  -- the case that gave its prior
    label varchar not null,
    probability double not null,
    runner_up varchar,
    source varchar not null,
    hidden_guess varchar  -- what a known label was taken for while it was hidden
);

create table _plausibly.document_classes (
    since_run integer not null,
    document_id varchar not null,
    label varchar not null,
    probability double not null
);
