-- Each label that has numbers of its own in a case: those listed, and if the run learned some others.
-- Reads: _plausibly.fits, _plausibly.fitted_labels

select * replace (coalesce(listed, true) as listed) from {{ published('fits', 'fitted_labels', 'case_id') }}
