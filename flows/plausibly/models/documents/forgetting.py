"""Forgetting the deleted and changed documents that a stored classifier was learned from."""

import logging
import secrets
from contextlib import suppress

from plausibly.errors import InputError
from plausibly.ingest.tables import DOCUMENTS, MAX_COUNT, WORD_COUNTS
from plausibly.warehouse.sql import Relation, is_empty, query, run
from plausibly.warehouse.staging import Staging

_SQL, _STAGING = "history/prune_withdrawn", "staging/documents"

log = logging.getLogger(__name__)


def forget_withdrawn(staging: Staging, first_kept: int) -> None:
    """Take their ids and words out of a corpus that outlives them. No label changes."""
    withdrawn = query(f"{_SQL}/found", analysis=staging.analysis, first_kept=first_kept)
    if is_empty(staging.connection, withdrawn):
        return
    if words := _words_in_use(staging):
        for table in "classifiers", "class_words":
            run(staging.connection, f"{_SQL}/{table}", withdrawn=withdrawn, words=words)
    else:
        log.warning(
            "The stored classifier keeps the words of deleted documents, as the input lacks some "
            "documents that the last run had. Run, and then prune again."
        )
    salt = secrets.token_hex()
    for table in "corpora", "document_classes", "documents", "withdrawals":
        run(staging.connection, f"{_SQL}/{table}", withdrawn=withdrawn, salt=salt)


def _words_in_use(staging: Staging) -> Relation | None:
    """Return the input's words, unless it lacks a published document, whose words must stay."""
    with suppress(InputError):
        given, word_counts = staging.read(DOCUMENTS), staging.read(WORD_COUNTS)
        counts = staging.save(f"{_STAGING}/counts", word_counts=word_counts, max_count=MAX_COUNT)
        corpus = staging.save(f"{_STAGING}/corpus", given=given, counts=counts)
        published = query("intermediate/documents", analysis=staging.analysis)
        if not staging.losses(published, corpus, ["document_id"], "document").removed:
            sound = query(f"{_SQL}/sound_counts", counts=counts)
            return staging.save(f"{_STAGING}/words", documents=corpus, corpus=corpus, counts=sound)
    return None
