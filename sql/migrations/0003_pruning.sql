-- Runs that were pruned. Their ids are never used again.
create table _plausibly.pruned_runs (
    run_id integer not null,
    analysis varchar not null
);

-- The schemas that Plausibly made for its analyses, and so may drop.
create table _plausibly.schemas (
    name varchar not null
);
