-- One row per named reader of the matches, and if the run learned of the rankings: how often they are right.
-- Reads: intermediate/readers_of_matches, intermediate/readers_of_rankings
--   reader_id (key): The reader.
--   n_cases: Cases that they ranked, or matches that they judged.
--   accuracy: Mean chance that their first choice is true, corrected by any gold. NULL if none of their cases has gold or another reader. In matches, the share of their winners that the other readers rate higher.
--   low: Lower end of a 90% interval for their accuracy on other such cases.
--   high: Upper end of that interval.
--   n_gold: Those of their cases that have gold.
--   gold_accuracy: Their accuracy on those. NULL if there are none.
--   flag: NULL, or guessing (no better than chance), constant (one answer), contrary (worse) or, in matches, partial (to one label).
--   source (key): What they read: rankings or matches. A reader of both has a row for each.
--   expected_accuracy: In matches, the accuracy that the other readers would have had on the same ones.
--   disagrees: In matches, whether they differ from the others beyond chance. NULL if there is no one to compare with.
--   favourite: The label that a partial judge favours.
--   worth: In matches, what one of their votes counts for on average, where an independent vote of a usual judge is about 1. NULL if --trusted leaves them out.

select *, 'rankings' as source from {{ ref('intermediate/readers_of_rankings') }}
union all by name
select *, 'matches' as source from {{ ref('intermediate/readers_of_matches') }}
