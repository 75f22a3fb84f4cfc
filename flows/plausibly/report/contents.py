"""The report's menu: what each entry shows, what that rests on, and why it may be empty."""

from collections.abc import Sequence
from typing import NamedTuple

from plausibly.report.findings import Findings


class Entry(NamedTuple):
    """An entry of the menu, which is there only if its list has rows."""

    title: str
    pages: Sequence[str]  # its own, and then those that it leads to
    list: str
    subjects: Sequence[str]  # the nouns of the models whose verdicts bear on it
    why_empty: str


def contents(findings: Findings) -> list[Entry]:
    """Return the entries, in the menu's order."""
    cases, documents, matches, ratings = ["ranking"], ["document"], ["match"], ["rating"]
    if (findings.lists["documents"]["source"] == "readers").any():
        documents += cases
    queued = [*cases, *documents, *ratings]

    def lacks(kind: str) -> str:
        return f"This run has no {kind}. Load some with `plausibly load {kind} FILE`, and run."

    no_changes = "This is the first run that is kept, so there is no earlier one to compare with."
    if findings.earlier:
        no_changes = f"No label or standing has changed since run {findings.earlier.run_id}."
    return [
        Entry(
            "Review queue", ["queue"], "queue", queued, "No case, document or score is in doubt."
        ),
        Entry("Cases", ["cases", "case"], "cases", cases, lacks("rankings")),
        Entry("Labels", ["labels"], "cases", cases, lacks("rankings")),
        Entry("Documents", ["documents", "document"], "documents", documents, lacks("documents")),
        Entry("Classes", ["classes"], "classes", documents, lacks("documents")),
        Entry(
            "Wrong labels",
            ["issues"],
            "issues",
            documents,
            "No document's known label was checked. That takes enough known labels to hide some.",
        ),
        Entry(
            "Readers",
            ["readers", "reader"],
            "readers",
            [*cases, *matches],
            "No ranking or match names its reader. Load them with a column `reader_id`.",
        ),
        Entry(
            "Confusions",
            ["confusions"],
            "confusions",
            cases,
            "Confusions come from learning across cases, which this run did not do. That takes "
            "gold or 20 cases with a second reader, and a run without --no-learn.",
        ),
        Entry(
            "Models",
            ["models", "guesses"],
            "models",
            [*cases, "prediction"],
            "No model has predicted a case that has rankings. Load their scores with "
            "`plausibly load predictions FILE`, and run.",
        ),
        Entry("Leaderboard", ["leaderboard", "rivalries"], "ratings", matches, lacks("matches")),
        Entry(
            "Over time",
            ["history"],
            "history",
            matches,
            "No match has a date. Load the matches with a column `played_at`, and run.",
        ),
        Entry("Scores", ["scores", "rated"], "scores", ratings, lacks("ratings")),
        Entry("Raters", ["habits"], "questions", ratings, lacks("ratings")),
        Entry(
            "Estimates",
            ["estimates", "contrasts"],
            "estimates",
            [*queued, "segment"],
            "Estimates are of rankings, documents or ratings, and this run has none.",
        ),
        Entry(
            "Shared mistakes",
            ["overlaps"],
            "overlaps",
            [*cases, *ratings],
            "No two named readers have ten gold cases in common. Load gold for the cases of "
            "gold_plan(50), or for ratings name the readers whose view you want with --trusted.",
        ),
        Entry(
            "Checks",
            ["checks"],
            "checks",
            [*cases, *ratings, *matches],
            "This run hid nothing from its models. A run checks rankings if it learns across "
            "cases or has --validate, ratings if cases have a second reader, and matches if it "
            "has about a hundred.",
        ),
        Entry("Changes", ["changes"], "changes", queued, no_changes),
        Entry("Rejects", ["rejects"], "rejects", [], "This run rejected none of its input."),
    ]
