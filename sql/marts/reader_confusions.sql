-- One row per named reader and pair of labels: what they answer. Empty unless the run learned.
-- Reads: intermediate/compared_cases, intermediate/first_choices, intermediate/label_pairs
-- Reads: intermediate/truths, marts/label_confusions
--   reader_id (key): The reader.
--   true_label (key): A case's true label.
--   given_label (key): Their first choice. Among over 20 labels, only pairs that occur have a row.
--   probability: Chance that they give it in such a case. Sums to 1 for a reader and true label.

with firsts as (
    from {{ ref('intermediate/first_choices') }}
    semi join {{ ref('intermediate/compared_cases') }} using (case_id)
    where reader_id is not null
),

counts as (
    select reader_id, truths.label as true_label, firsts.label as given_label, chance * share as n
    from {{ ref('intermediate/truths') }} as truths
    inner join firsts on truths.case_id = firsts.case_id

    union all

    -- Each reader starts from one answer of the study's, so that a label they never met has a row.
    select reader_id, true_label, given_label, probability
    from (select distinct reader_id from firsts), (
        from {{ mart('label_confusions') }}
        semi join {{ ref('intermediate/label_pairs') }} using (true_label, given_label)
    )
)

select
    reader_id,
    true_label,
    given_label,
    sum(n) / sum(sum(n)) over (partition by reader_id, true_label) as probability
from counts
group by reader_id, true_label, given_label
