-- One row per pair of labels: how readers answer cases of each true label. Empty unless the run learned.
-- Reads: _plausibly.learned_labels, _plausibly.learnings
-- Reads: intermediate/compared_cases, intermediate/first_choices, intermediate/label_pairs
-- Reads: intermediate/truths
--   true_label (key): A case's true label.
--   given_label (key): A reader's first choice. Among over 20 labels, only pairs that occur have a row.
--   probability: Share of the answers to such cases that give it. Sums to 1 for a true label. NULL if no case has gold or a second reader.
--   base_rate: Share of the cases that have this true label.
--   base_rate_low: Lower end of a 90% interval for that share. It spans what both fits say.
--   base_rate_high: Upper end of that interval. Both are NULL for a label that came after the learning.

with truths as {{ ref('intermediate/truths') }},

compared as {{ ref('intermediate/compared_cases') }},

counts as (
    select truths.label as true_label, firsts.label as given_label, sum(chance * share * weight) as n
    from truths
    inner join compared on truths.case_id = compared.case_id
    inner join {{ ref('intermediate/first_choices') }} as firsts on truths.case_id = firsts.case_id
    group by all

    union all

    select true_label, given_label, 1e-6 from {{ ref('intermediate/label_pairs') }}
),

rates as (
    select label as true_label, sum(chance) / sum(sum(chance)) over () as base_rate
    from truths
    group by label
),

bounds as (
    select label as true_label, low, high
    from {{ published('learnings', 'learned_labels') }}
    where low is not null
)

select
    true_label,
    given_label,
    case when exists (from compared) then sum(n) / sum(sum(n)) over (partition by true_label) end as probability,
    coalesce(base_rate, 0) as base_rate,
    case when low is not null then least(low, coalesce(base_rate, 0)) end as base_rate_low,
    case when high is not null then greatest(high, base_rate) end as base_rate_high
from counts
left join rates using (true_label)
left join bounds using (true_label)
group by true_label, given_label, base_rate, low, high
