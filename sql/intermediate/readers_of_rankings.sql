-- Where the prior is learned, each named reader of the rankings, with the columns of reader_quality.
-- Reads: _plausibly.gold, intermediate/compared_cases, intermediate/first_choices, intermediate/truths

with gold as {{ published('gold') }},

truths as (
    select truths.*, compared.case_id is not null as is_compared
    from {{ ref('intermediate/truths') }} as truths
    left join {{ ref('intermediate/compared_cases') }} as compared using (case_id)
),

cases as (
    select case_id, is_compared, gold.label as gold
    from (select distinct case_id, is_compared from truths)
    left join gold using (case_id)
),

firsts as (from {{ ref('intermediate/first_choices') }} where reader_id is not null),

-- How often a reader gave each label, and how often it was true in their cases. A reader's shares
-- of a case add up to 1, so their sums count cases.
habits as (
    select * replace (coalesce(due, 0) as due)
    from (
        select
            reader_id,
            label,
            sum(share) as given,
            sum(share) filter (cases.gold is not null) as on_gold,
            sum(share * (label = cases.gold)::integer) as rightly_on_gold,
            sum(share) filter (is_compared) as compared
        from firsts
        inner join cases using (case_id)
        group by reader_id, label
    )
    left join (
        select
            reader_id,
            truths.label,
            sum(share * chance) as due,
            sum(share * chance) filter (firsts.label = truths.label) as given_rightly,
            -- A lone answer would only vouch for itself.
            sum(share * chance) filter (firsts.label = truths.label and is_compared) as rightly_compared
        from firsts
        inner join truths using (case_id)
        group by reader_id, truths.label
    ) using (reader_id, label)
),

readers as (
    select
        reader_id,
        sum(given)::bigint as n,
        least(coalesce(sum(given_rightly), 0) / n, 1) as accuracy,
        coalesce(sum(on_gold), 0)::bigint as n_gold,
        sum(rightly_on_gold) / n_gold as gold_accuracy,
        coalesce(sum(compared), 0)::bigint as n_compared,
        (coalesce(sum(rightly_compared), 0) - coalesce(sum(rightly_on_gold), 0))
        / nullif(n_compared - n_gold, 0) as on_others
    from habits
    group by reader_id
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
