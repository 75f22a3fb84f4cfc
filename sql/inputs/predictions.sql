-- Made only to be loaded: a team's ETL may want this common name for a table of its own.
create table if not exists main.predictions (
    model varchar,
    case_id varchar,
    label varchar,
    score double
);
