-- The effects.
-- Reads: marts/match_effects

select * exclude (run_id) from {{ mart('match_effects') }} order by effect
