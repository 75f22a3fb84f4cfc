-- One row per segment, rival segment, and label or question. Rivals are the 50 largest segments, and labels the 20 commonest.
-- Reads: intermediate/estimation/steps
--   segment (key): A segment.
--   rival (key): Another.
--   label (key): A label of the rankings or of the documents. NULL for a question.
--   question (key): A question of the ratings. NULL for a label.
--   difference: The segment's estimate less the rival's.
--   low: Lower end of a 90% interval for the difference. Clusters that the two share make it narrower.
--   high: Upper end of that interval.
--   p_higher: Chance that the segment's true value is the higher.
--   source (key): What was counted: rankings, documents or ratings.

select
    * replace (span * difference as difference),
    span * greatest(differences.difference - 1.645 * sd, -1) as low,
    span * least(differences.difference + 1.645 * sd, 1) as high,
    {{ normal_cdf('differences.difference / sd') }} as p_higher
from {{ ref('intermediate/estimation/steps', result='differences') }} as differences
