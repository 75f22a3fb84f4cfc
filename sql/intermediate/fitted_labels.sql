-- Each label that has numbers of its own in a case: those listed, and if the run learned some others.
-- Reads: _plausibly.fits, _plausibly.fitted_labels

select labels.* replace (coalesce(labels.listed, true) as listed)
from _plausibly.fits
inner join _plausibly.fitted_labels as labels
    on fits.since_run = labels.since_run and fits.case_id = labels.case_id
where {{ held('fits') }}
