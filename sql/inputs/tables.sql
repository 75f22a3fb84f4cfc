create table if not exists main.rankings (
    case_id varchar,
    reader_id varchar,
    label varchar,
    rank double,
    weight bigint,
    round varchar,
    omitted varchar
);

create table if not exists main.labels (
    label varchar,
    description varchar,
    category varchar
);
