-- The effects in the matches.
-- Reads: marts/match_effects

select * exclude (run_id) from {{ mart('match_effects') }} order by effect
