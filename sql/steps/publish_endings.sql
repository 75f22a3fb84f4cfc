-- A fit ends when its case is gone or was fitted again.

update _plausibly.fits
set until_run = getvariable('run_id')
where
    analysis = getvariable('analysis')
    and until_run is null
    and case_id not in (select case_id from ${cases} where not to_fit);
