-- The record of the migrations applied.

create table _plausibly.migrations (
    level integer not null,
    name varchar not null,
    applied_at timestamptz not null
)
