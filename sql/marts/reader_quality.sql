-- One row per named reader: how often their first choice is true. Empty without --learn.
-- Reads: _plausibly.gold, intermediate/first_choices, intermediate/truths
--   run_id: The latest published run.
--   reader_id: The reader.
--   n_cases: Cases that they ranked.
--   accuracy: Mean chance that their first choice is the true label. A tie counts in equal parts.
--   low: Lower end of a 90% interval for their accuracy on other such cases.
--   high: Upper end of that interval.
--   n_gold: Those of their cases that have gold.
--   gold_accuracy: Their accuracy on those. NULL if there are none.
--   flag: NULL, or guessing (no better than chance), constant (one answer) or contrary (worse).

with truths as {{ ref('intermediate/truths') }},

firsts as (
    from {{ ref('intermediate/first_choices') }}
    semi join truths using (case_id)
    where reader_id is not null
),

readers as (
    select
        firsts.reader_id,
        count(distinct firsts.case_id) as n,
        least(coalesce(sum(firsts.share * truths.chance), 0) / n, 1) as accuracy,
        count(distinct gold.case_id) as n_gold,
        sum(firsts.share * (firsts.label = gold.label)::integer) / n_gold as gold_accuracy
    from firsts
    left join truths on firsts.case_id = truths.case_id and firsts.label = truths.label
    left join (from _plausibly.gold where {{ held('gold') }}) as gold on firsts.case_id = gold.case_id
    group by firsts.reader_id
),

-- How often a reader gave each label, and how often it was true in their cases.
habits as (
    select reader_id, label, given, coalesce(due, 0) as due
    from (select reader_id, label, sum(share) as given from firsts group by reader_id, label)
    left join (
        select reader_id, truths.label, sum(share * chance) as due
        from firsts
        inner join truths on firsts.case_id = truths.case_id
        group by reader_id, truths.label
    ) using (reader_id, label)
),

-- `luck` is the accuracy of their own answers shuffled, and Cohen's kappa what they add to it.
scores as (
    select
        readers.*,
        sum(given * due) / n / n as luck,
        (accuracy - luck) / greatest(1 - luck, 1e-6) as kappa,
        sqrt(luck / greatest(1 - luck, 1e-6) / n) as se,
        max(given) as favourite,
        first(due order by given desc, label) as due_favourite,
        1.645 * sqrt(accuracy * (1 - accuracy) / n + 0.6765 / n / n) as margin
    from readers
    inner join habits using (reader_id)
    group by readers.reader_id, n, accuracy, n_gold, gold_accuracy
)

select
    {{ run_id() }} as run_id,
    reader_id,
    n as n_cases,
    accuracy,
    -- Wilson's interval.
    greatest((accuracy + 1.353 / n - margin) / (1 + 2.706 / n), 0) as low,
    least((accuracy + 1.353 / n + margin) / (1 + 2.706 / n), 1) as high,
    n_gold,
    gold_accuracy,
    case
        when n < 10 then null
        when favourite >= 0.95 * n and favourite - due_favourite >= greatest(4, 0.05 * n) and kappa < 0.5
            then 'constant'
        when kappa < -2.576 * se and kappa < -0.02 then 'contrary'
        -- No better than chance, where the usual reader would have been, and unlike the weak ones.
        when
            kappa < least(greatest(1.645 * se, 0.1), greatest(weakest, 0.05))
            and kappa < least(usual / 2, usual - 1.645 * greatest(se, sqrt(0.25 / n)))
            then 'guessing'
    end as flag
from scores, (
    select
        median(kappa) as usual,
        coalesce(avg(kappa) filter (kappa > se) - 2 * stddev_samp(kappa) filter (kappa > se), 1) as weakest
    from scores
    where n >= 10
) as everyone
