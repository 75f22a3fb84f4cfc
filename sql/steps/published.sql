-- What the analysis's last published run left.

create temp view published_cases as
from _plausibly.fits where analysis = getvariable('analysis') and until_run is null;

create temp view published_labels as
select labels.*, cases.n_unlisted, cases.unlisted_plausibility
from _plausibly.fitted_labels as labels
inner join published_cases as cases using (since_run, case_id);

create temp view published_catalogue as
from _plausibly.catalogue where analysis = getvariable('analysis') and until_run is null;

create temp view published_rejects as
select kind, id, reader_id, round, reason
from _plausibly.rejects where analysis = getvariable('analysis') and until_run is null;

create temp view published_corpus as
from _plausibly.corpora where analysis = getvariable('analysis') and until_run is null;

create temp view published_documents as
select documents.document_id, documents.label, classes.discovered
from _plausibly.documents
inner join _plausibly.classes using (since_run, label)
semi join published_corpus using (since_run);
