"""Forgetting the deleted and changed documents that a stored classifier was learned from."""

import logging
import secrets
from contextlib import suppress

from plausibly.errors import InputError
from plausibly.models.documents.stage import count_losses, read_corpus
from plausibly.warehouse.sql import Relation, is_empty, run
from plausibly.warehouse.staging import Staging

_SQL = "history/prune_withdrawn"

log = logging.getLogger(__name__)


def forget_withdrawn(staging: Staging, first_kept: int) -> None:
    """Take withdrawn documents' ids and words out of the corpus, and change no label."""
    withdrawn = staging.query(f"{_SQL}/found", first_kept=first_kept)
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
        steps = read_corpus(staging)
        if not count_losses(staging, steps["corpus"]).removed:
            return steps.save("words", documents=steps["corpus"])
    return None
