-- Each model's five best labels of a ranked case, and any tied with them, with each one's chance of
-- being the truth. A label outside the catalogue keeps its place, and has none.
-- Reads: _plausibly.fits, _plausibly.fitted_labels, _plausibly.predictions

select
    predictions.model,
    predictions.case_id,
    predictions.label,
    predictions.n_above,
    predictions.n_tied,
    case
        when not predictions.in_catalogue then 0
        else coalesce(labels.p_top1, {{ unlisted_share('fits.unlisted_p_top1') }})
    end as p_top1
from _plausibly.predictions
inner join _plausibly.fits on predictions.case_id = fits.case_id
left join _plausibly.fitted_labels as labels
    on
        fits.since_run = labels.since_run
        and fits.case_id = labels.case_id
        and predictions.label = labels.label
where {{ held('predictions') }} and {{ held('fits') }} and predictions.n_above < 5
