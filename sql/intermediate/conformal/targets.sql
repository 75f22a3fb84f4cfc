-- The weight of each fitted label of a predicted case, under the macro's parameter `target`.
-- Reads: intermediate/fitted_labels, {scores}

select
    labels.case_id,
    labels.label,
    case target
        when 'plausibility' then labels.plausibility
        when 'listed' then labels.plausibility * labels.listed::integer
            / sum(labels.plausibility) filter (labels.listed) over (partition by labels.case_id)
        when 'irn' then labels.irn
    end as weight
from {{ ref('intermediate/fitted_labels') }} as labels
where labels.case_id in (select scored.case_id from {{ scores }} as scored)
