-- One row per pair of labels: how readers answer cases of each true label. Empty without --learn.
-- Reads: intermediate/first_choices, intermediate/label_pairs, intermediate/truths
--   run_id: The latest published run.
--   true_label: A case's true label.
--   given_label: A reader's first choice. Among over 20 labels, only pairs that occur have a row.
--   probability: Share of the answers to such cases that give it. Sums to 1 for a true label.
--   base_rate: Share of the cases that have this true label.

with truths as {{ ref('intermediate/truths') }},

counts as (
    select truths.label as true_label, firsts.label as given_label, chance * share * weight as n
    from truths
    inner join {{ ref('intermediate/first_choices') }} as firsts on truths.case_id = firsts.case_id

    union all

    select true_label, given_label, 1e-6 from {{ ref('intermediate/label_pairs') }}
),

rates as (
    select label as true_label, sum(chance) / sum(sum(chance)) over () as base_rate
    from truths
    group by label
)

select
    {{ run_id() }} as run_id,
    true_label,
    given_label,
    sum(n) / sum(sum(n)) over (partition by true_label) as probability,
    coalesce(base_rate, 0) as base_rate
from counts
left join rates using (true_label)
group by true_label, given_label, base_rate
