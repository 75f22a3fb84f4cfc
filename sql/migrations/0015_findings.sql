-- JSON: a fingerprint of what a published run read, and what the next would say if it read the same.
alter table _plausibly.runs add column findings varchar;

-- In a long study, what cleaning the rankings found, so that the next run cleans only what changed.
create table _plausibly.cleanings (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    basis varchar not null  -- the code, the options and the size of the catalogue
);

-- The rows of staging/rankings/cases, for the cases with no reject and no reader's repeated rounds.
create table _plausibly.cleaned_cases (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    case_id varchar not null,
    signature ubigint not null,  -- of its rows as they were given
    content_hash varchar not null,
    signed_content double not null,
    n_rows bigint not null,
    shape varchar not null,
    bulk double not null,
    n_unlisted bigint not null,
    n_units bigint not null,
    n_assumed bigint not null,
    n_single bigint not null,
    n_partial bigint not null,
    is_lone boolean not null,
    is_linked_by_one boolean not null,
    n_silent bigint not null
);
