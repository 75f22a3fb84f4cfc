-- What labelling needs of the last run, since the warehouse will be closed.

create temp view staged_reused_links as
select case_id, label, plausibility, n_unlisted, unlisted_plausibility
from published_labels
semi join (from linked_cases where not to_fit) using (case_id)
semi join staged_documents using (case_id);

create temp view staged_old_names as
select document_id, label from published_documents where discovered;
