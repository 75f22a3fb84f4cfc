-- Forget the likely labels of withdrawn documents.
-- Reads: _plausibly.document_classes, {withdrawn}

delete from _plausibly.document_classes as own
using {{ withdrawn }} as withdrawn
where own.since_run = withdrawn.since_run and own.document_id = withdrawn.document_id
