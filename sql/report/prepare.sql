-- What several parts of the report read. The views' queries stand in for the views, since an
-- earlier release published fewer, and a table of such a name may be the team's.

create temp table report_cases as ${parts/standings};

create temp table report_queue as ${views/review_queue};

create temp macro report_changes_between(from_run, to_run) as table ${macros/label_changes};

create temp table report_changes as
from report_changes_between(getvariable('previous_run'), ${run});

create temp table report_rejects as ${views/rejects};

create temp view report_documents as ${views/document_labels};
