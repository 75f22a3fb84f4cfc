-- Each model's five best labels of a ranked case, and any tied with them, with each one's chance of
-- being the truth. A label outside the catalogue keeps its place, and has none.
-- Reads: _plausibly.fitted_labels, _plausibly.predictions, intermediate/fits

select
    predictions.*,
    case
        when not predictions.in_catalogue then 0
        else coalesce(labels.p_top1, fits.unlisted_p_top1 / fits.n_sharing)
    end as p_top1
from {{ published('predictions') }} as predictions
inner join {{ ref('intermediate/fits') }} as fits using (case_id)
left join _plausibly.fitted_labels as labels
    on fits.since_run = labels.since_run and fits.case_id = labels.case_id and predictions.label = labels.label
where predictions.n_above < 5
