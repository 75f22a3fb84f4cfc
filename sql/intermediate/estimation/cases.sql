-- The things that are counted, by `study`: the rankings' cases, the documents, or a question's cases.
-- A thing `is_gold` if its truth is known and it was predicted without that, and `is_known` if only the
-- first holds. Its segments are those of its `case_id`.
-- Reads: _plausibly.case_segments, _plausibly.fits, _plausibly.gold, _plausibly.held_out_labels
-- Reads: _plausibly.learnings, _plausibly.scores, intermediate/documents
-- Reads: intermediate/estimation/trusted_means

select
    'rankings' as study,
    case_id as id,
    case_id,
    gold.label is not null and (n_labels is null or is_held_out is true) as is_gold,
    gold.label is not null and not is_gold as is_known
from {{ published('fits') }}
left join {{ published('gold') }} as gold using (case_id)
left join (
    select distinct case_id, true as is_held_out from {{ published('learnings', 'held_out_labels') }}
) using (case_id)

union all

select
    'documents',
    document_id,
    case
        when document_id in (select case_id from {{ published('case_segments') }}) then document_id
        else coalesce(case_id, document_id)
    end,
    hidden_guess is not null,
    source = 'known' and hidden_guess is null
from {{ ref('intermediate/documents') }}

union all

select 'ratings:' || question, case_id, case_id, truth is not null, false
from {{ published('scores') }}
left join {{ ref('intermediate/estimation/trusted_means') }} using (question, case_id)
