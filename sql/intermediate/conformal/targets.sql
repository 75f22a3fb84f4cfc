-- The weight of each listed label of a predicted case, under the macro's parameter `target`.
-- Reads: marts/plausibilities, {scores}

select
    labels.case_id,
    labels.label,
    case target
        when 'plausibility' then labels.plausibility
        when 'listed' then labels.plausibility
            / sum(labels.plausibility) over (partition by labels.case_id)
        when 'irn' then labels.irn
    end as weight
from {{ ref('marts/plausibilities') }} as labels
where labels.case_id in (select scored.case_id from {{ scores }} as scored)
