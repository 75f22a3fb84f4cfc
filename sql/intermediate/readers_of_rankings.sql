-- Where the prior is learned, each named reader of the rankings, with the columns of reader_quality.
-- Reads: _plausibly.gold, intermediate/compared_cases, intermediate/first_choices, intermediate/truths

with truths as {{ ref('intermediate/truths') }},

gold as {{ published('gold') }},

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
        sum(firsts.share * (firsts.label = gold.label)::integer) / n_gold as gold_accuracy,
        -- A lone answer would only vouch for itself.
        count(distinct compared.case_id) as n_compared,
        (
            coalesce(sum(firsts.share * truths.chance) filter (compared.case_id is not null), 0)
            - coalesce(gold_accuracy * n_gold, 0)
        ) / nullif(n_compared - n_gold, 0) as on_others
    from firsts
    left join truths on firsts.case_id = truths.case_id and firsts.label = truths.label
    left join {{ ref('intermediate/compared_cases') }} as compared on firsts.case_id = compared.case_id
    left join gold on firsts.case_id = gold.case_id
    group by firsts.reader_id
),

-- Readers who err together look right to the fits. Gold shows by how much: for all readers in
-- `shift`, for their differences in `slope`, and for each in how many cases the fits are `worth`.
pooled as (
    select
        sum(n_gold * on_others) / sum(n_gold) as fitted,
        sum(n_gold * gold_accuracy) / sum(n_gold) as observed,
        (sum(n_gold * on_others * gold_accuracy) - sum(n_gold) * fitted * observed + 0.5)
        / (sum(n_gold * on_others * on_others) - sum(n_gold) * fitted * fitted + 0.5) as slope,
        any_value(trust) * (observed - fitted) as shift
    from readers, (select count(*) / (count(*) + 20) as trust from gold)
    where n_gold between 1 and n_compared - 1
),

shifted as (
    select
        *,
        least(greatest(coalesce(
            fitted + shift + least(greatest(slope, 0), 1) * (on_others - fitted), on_others, gold_accuracy
        ), 0), 1) as expected,
        pow(gold_accuracy - expected, 2) as miss,
        greatest(expected * (1 - expected), 0.05) as variance
    from readers, pooled
),

corrected as (
    select
        reader_id,
        sum(n_gold * miss - variance) over () / sum(n_gold) filter (n_gold > 0) over () as usual_bias,
        greatest(usual_bias, shift * shift, miss - 2 * variance / nullif(n_gold, 0), 0.001) as bias,
        n_gold + least(
            n_compared - n_gold, case when shift is null then n else greatest(variance / bias, 10 - n_gold) end
        ) as worth,
        expected + coalesce(n_gold * (gold_accuracy - expected), 0) / worth as estimate
    from shifted
    where n_compared > 0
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
        first(base_rate order by given desc, label) as base_rate
    from readers
    inner join habits using (reader_id)
    left join (
        select label, sum(chance) / sum(sum(chance)) over () as base_rate from truths group by label
    ) using (label)
    group by readers.reader_id, n, accuracy, n_gold, gold_accuracy, n_compared, on_others
)

select
    reader_id,
    n as n_cases,
    estimate as accuracy,
    case when worth > 0 then {{ wilson('estimate', 'worth', '-') }} end as low,
    case when worth > 0 then {{ wilson('estimate', 'worth', '+') }} end as high,
    n_gold,
    gold_accuracy,
    case
        when n < 10 or worth is null then null
        -- A one-sided rule gives one label, but to cases where it is far commoner than in the rest.
        when favourite > n - 1e-6 and scores.accuracy > (1 + 2 * base_rate) / 3 then null
        when favourite >= 0.95 * n and favourite - due_favourite >= greatest(4, 0.05 * n) and kappa < 0.5
            then 'constant'
        when kappa < -2.576 * se and kappa < -0.02 then 'contrary'
        -- No better than chance, where the usual reader would have been, and unlike the weak ones.
        when
            kappa < least(greatest(2.326 * se, 0.1), greatest(weakest, 0))
            and kappa < least(usual / 2, usual - 1.645 * greatest(se, sqrt(0.25 / n)))
            then 'guessing'
    end as flag
from scores
left join corrected using (reader_id), (
    select
        median(kappa) as usual,
        -- One honest reader in 100 is below this. Their spread is judged from the better half,
        -- which no guesser is in.
        coalesce(
            3.326 * median(kappa) filter (kappa > se) - 2.326 * quantile_cont(kappa, 0.84) filter (kappa > se), 1
        ) as weakest
    from scores
    where n >= 10
) as everyone
