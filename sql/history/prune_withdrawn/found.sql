-- The documents that a kept corpus was learned from, but that changed or went before $first_kept.
-- Reads: _plausibly.corpora, _plausibly.withdrawals

select corpora.since_run, withdrawals.document_id, withdrawals.rowid as row_id
from _plausibly.withdrawals
inner join _plausibly.corpora
    on withdrawals.analysis = corpora.analysis
    and withdrawals.since_run >= corpora.since_run
    and withdrawals.until_run is not distinct from corpora.until_run
where withdrawals.analysis = $analysis and withdrawals.since_run <= $first_kept
