create table _plausibly.electorates (
    analysis varchar, since_run integer, until_run integer, content_hash varchar, n_choices integer
);
create table _plausibly.base_rates (since_run integer, choice varchar, base_rate double);

create table _plausibly.polls (
    analysis varchar, since_run integer, until_run integer, content_hash varchar,
    question varchar, n_ballots integer
);
create table _plausibly.tallies (
    since_run integer, question varchar, choice varchar, votes integer, base_rate double
);
