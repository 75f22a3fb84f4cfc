-- The schema that holds all history.

create schema _plausibly
