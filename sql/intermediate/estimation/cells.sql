-- Each thing's `predicted` value of an `item`, which is a label or a question, and for gold its `truth`.
-- A label that has no row is 0 in both. `plain` is the value by a plain count, `variance` the doubt about
-- the prediction, and `band` a stratum of like predictions: 0 for the lowest.
-- Reads: _plausibly.case_segments, _plausibly.gold, _plausibly.held_out_labels, _plausibly.learnings, intermediate/documents
-- Reads: intermediate/estimation/of_ratings, intermediate/fitted_labels

with held_out as (from {{ published('learnings', 'held_out_labels') }} semi join {{ published('gold') }} using (case_id)),

chances as (
    select case_id, label, probability as chance, null as plain from held_out

    union all

    -- The vote inflates a rare label. With gold that is corrected, and without it the fits stand alone.
    select case_id, label, case when exists (from held_out) then p_top1 else coalesce(p_full, p_top1) end, irn
    from {{ ref('intermediate/fitted_labels') }}
    anti join held_out using (case_id)
    {% if result == 'differences' %}where exists (from {{ published('case_segments') }}){% endif %}
),

labels as (
    select
        'rankings' as study,
        case_id as id,
        label,
        coalesce(chance / nullif(total, 0), 0) as predicted,
        coalesce(plain, case when n_plain > 0 then 0 end, predicted) as plain,
        gold.label is not null as is_true
    from chances
    full join (from {{ published('gold') }} semi join chances using (case_id)) as gold using (case_id, label)
    left join (select case_id, sum(chance) as total, count(plain) as n_plain from chances group by case_id) as totals
        using (case_id)

    union all

    -- Only the likeliest label of a hidden document is kept, so the same goes for the others.
    select
        'documents',
        document_id,
        own.label,
        case
            when count(hidden_guess) over () = 0 then 1
            when own.label = hidden_guess then coalesce(hidden_certainty, 1)
            when hidden_guess is null then probability
            else 0
        end,
        case when count(hidden_guess) over () = 0 then probability end,
        source = 'known' and own.label = documents.label
    from {{ ref('intermediate/documents') }} as documents,
        unnest(list_distinct([documents.label, hidden_guess])) as own (label)
)

select
    study,
    label as item,
    id,
    predicted,
    is_true::double as truth,
    coalesce(plain, predicted) as plain,
    predicted * (1 - predicted) as variance,
    -- Where readers disagree, they may also lean together, by an amount that only gold can show.
    0.6 * coalesce(labels.plain, predicted) * (1 - coalesce(labels.plain, predicted)) as shared_sd,
    true as is_share,
    {{ band('predicted') }} as band
from labels

union all

select 'ratings:' || question, '', case_id, predicted, truth, plain, variance, shared_sd, is_tag, band
from {{ ref('intermediate/estimation/of_ratings') }}
