-- One row for each label that a model scored in a case.
create table _plausibly.predictions (
    analysis varchar not null,
    since_run integer not null,
    until_run integer,
    model varchar not null,
    case_id varchar not null,
    label varchar not null,
    score double not null,
    n_above integer not null,  -- labels of this prediction with a higher score
    n_tied integer not null,  -- those with this score, itself included
    in_catalogue boolean not null
);

-- While a known label was hidden: the probability of hidden_guess, and of the label itself.
alter table _plausibly.documents add column hidden_certainty double;
alter table _plausibly.documents add column hidden_probability double;
-- How much of its wording occurs in the documents that someone has read, from 0 to 1.
alter table _plausibly.documents add column familiarity double;
