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

create table if not exists main.documents (
    document_id varchar,
    text varchar,
    known_label varchar,
    case_id varchar
);

create table if not exists main.word_counts (
    document_id varchar,
    word varchar,
    count bigint
);
