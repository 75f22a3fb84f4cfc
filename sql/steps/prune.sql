-- Forget all that an analysis held only before the run `first_kept`. If that is NULL, forget it all.

create temp macro is_past(until_run) as
getvariable('first_kept') is null or until_run <= getvariable('first_kept');

delete from _plausibly.fitted_labels as labels
using _plausibly.fits
where
    fits.analysis = getvariable('analysis') and is_past(fits.until_run)
    and fits.since_run = labels.since_run and fits.case_id = labels.case_id;

create temp view past_corpora as
select since_run from _plausibly.corpora
where analysis = getvariable('analysis') and is_past(until_run);

delete from _plausibly.classes where since_run in (from past_corpora);
delete from _plausibly.class_words where since_run in (from past_corpora);
delete from _plausibly.documents where since_run in (from past_corpora);
delete from _plausibly.document_classes where since_run in (from past_corpora);

delete from _plausibly.corpora where analysis = getvariable('analysis') and is_past(until_run);
delete from _plausibly.fits where analysis = getvariable('analysis') and is_past(until_run);
delete from _plausibly.rankings where analysis = getvariable('analysis') and is_past(until_run);
delete from _plausibly.predictions where analysis = getvariable('analysis') and is_past(until_run);
delete from _plausibly.catalogue where analysis = getvariable('analysis') and is_past(until_run);
delete from _plausibly.rejects where analysis = getvariable('analysis') and is_past(until_run);

insert into _plausibly.pruned_runs
select run_id, analysis from _plausibly.runs
where analysis = getvariable('analysis') and is_past(run_id + 1);

delete from _plausibly.runs where run_id in (select run_id from _plausibly.pruned_runs);
