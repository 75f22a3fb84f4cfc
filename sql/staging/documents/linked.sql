-- The cases that give documents their priors.
-- Reads: {documents}

select distinct case_id from {{ documents }} where case_id is not null
