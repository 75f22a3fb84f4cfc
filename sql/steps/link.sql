-- The cases that documents can link to: this run's, or with --only documents the published ones.

create temp view linked_cases as
select case_id, content_hash, to_fit from staged_cases
union all
select case_id, content_hash, false from published_cases where getvariable('only') = 'documents';

create temp view linked_labels as
select case_id, label from staged_rankings
union all
select case_id, label from published_labels where getvariable('only') = 'documents';

insert into staged_catalogue (label)
select label from published_catalogue where getvariable('only') = 'documents';
