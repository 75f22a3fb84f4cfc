"""The rows of fit_checks in words, and what follows from them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import polars as pl

from plausibly.report.verdicts import Verdict
from plausibly.wording import counted, quoted, some


class Check(NamedTuple):
    """One `name` of fit_checks."""

    subject: str  # the noun of the model that it checks
    title: str
    is_share: bool = True


CHECKS = {
    "first_choice": Check("ranking", "A hidden reader puts the case's label first"),
    "unlisted": Check("ranking", "A hidden reader puts an unlisted label first"),
    "log_loss": Check("ranking", "Log loss of a hidden reader's first choice", is_share=False),
    "gold": Check("ranking", "The label matches the hidden gold"),
    "rating_error": Check("rating", "Error in predicting a hidden rating", is_share=False),
    "rating_interval": Check("rating", "A hidden rating is in its interval"),
    "favourite_wins": Check("match", "The favourite wins a hidden match"),
    "clear_favourite_wins": Check("match", "A clear favourite wins a hidden match"),
    "ties": Check("match", "A hidden match is a tie"),
    "head_to_head": Check("match", "The side that outdid its rating against this rival wins"),
}


def checks_of(subject: str, checks: pl.DataFrame) -> pl.DataFrame:
    """Return one model's rows of fit_checks."""
    names = [name for name, check in CHECKS.items() if check.subject == subject]
    return checks.filter(pl.col("name").is_in(names))


def of_checks(
    checks: pl.DataFrame, of_what: str, *, if_none: tuple[str, str], if_failed: str
) -> Iterator[Verdict]:
    """Count one model's checks, and name those that failed.

    `if_none` is the text and the advice where none was made, and `if_failed` the advice where one
    failed.
    """
    if (passed := checks["passed"].drop_nulls()).is_empty():
        yield Verdict("unchecked", *if_none, "checks")
        return
    total = counted(len(passed), "check")
    if failed := [*map(_finding, checks.filter(~pl.col("passed")).to_dicts())]:
        text = f"{len(failed)} of {total} {of_what} failed: {some(failed, len(failed), 2)}."
        yield Verdict("caution", text, if_failed, "checks")
    else:
        yield Verdict("sound", f"{len(passed)} of {total} {of_what} passed.", address="checks")
    if n := checks["passed"].null_count():
        yield Verdict(
            "unchecked",
            f"{counted(n, 'check')} {of_what} had too few cases to tell.",
            "A check needs ten that it can hide. Add more input, and run again.",
            "checks",
        )


def _finding(row: Mapping[str, Any]) -> str:
    check = CHECKS[row["name"]]
    observed, claimed = (
        format(row[key], ".1%" if check.is_share else ".2f") for key in ("observed", "claimed")
    )
    where = f" on {quoted(row['question'])}" if row["question"] else ""
    return f"{check.title[0].lower()}{check.title[1:]}{where} ({observed}, claimed {claimed})"
