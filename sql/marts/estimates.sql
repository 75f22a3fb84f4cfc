-- One row per segment, or all, and label or question: how common the label is there, or the mean score.
-- Reads: intermediate/estimation/steps
--   segment (key): A segment, or all for every case.
--   label (key): A label of the rankings or of the documents. NULL for a question.
--   question (key): A question of the ratings. NULL for a label.
--   estimate: The label's share of the segment's cases, or their mean score on the question.
--   low: Lower end of a 90% interval for it, on cases like these.
--   high: Upper end of that interval.
--   n_cases: The segment's cases.
--   n_gold: Those that have gold, a known label or a trusted reader's rating, and corrected the estimate.
--   basis: gold if any case corrected it, in this segment or another, and else readers.
--   source (key): What was counted: rankings, documents or ratings.

select
    * replace (
        lowest + span * estimate as estimate,
        case when span > 0 then lowest + span * low end as low,
        case when span > 0 then lowest + span * high end as high,
        n_gold::bigint as n_gold
    ),
    n::bigint as n_cases,
    case when has_gold then 'gold' else 'readers' end as basis
from {{ ref('intermediate/estimation/steps', result='intervals') }}
