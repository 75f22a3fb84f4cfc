-- case_labels, with each case's standing. This is the one definition of a clear label.
-- Reads: _plausibly.gold, _plausibly.rankings, marts/case_labels

select
    cases.*,
    gold.label as gold,
    case when gold.label != cases.label then gold.label end as contradicted_by,
    case
        when gold.label != cases.label then 'in doubt'
        when gold.label = cases.label and cases.certainty = 1 and cases.converged then 'clear'
        -- One reader can't confirm a label, however often they rank.
        when readers.is_alone then 'read once'
        when cases.certainty < {{ clear }} or not cases.converged then 'in doubt'
        else 'clear'
    end as standing
from {{ mart('case_labels') }} as cases
left join {{ published('gold') }} as gold on cases.case_id = gold.case_id
inner join (
    select case_id, {{ is_alone() }} as is_alone from {{ published('rankings') }} where place = 1 group by case_id
) as readers on cases.case_id = readers.case_id
