"""What stands published of the scores, their readers and their checks, in words."""

from collections.abc import Iterator
from types import SimpleNamespace

from plausibly.models.protocol import Options, Summary
from plausibly.warehouse.staging import Published
from plausibly.wording import counted, listed, plural, quoted, some

_FINDINGS = {
    "rating_error": "hidden ratings were {observed:.2g} from their prediction, where the model "
    "expected {claimed:.2g}",
    "rating_interval": "{observed:.1%} of hidden ratings were in their interval, where the model "
    "claimed {claimed:.1%}",
}


def summarise_scores(published: Published, options: Options) -> Summary:
    """Count the scores by their standing, the flagged readers and the checks."""
    n = published.row("summaries/scores")
    if not n.scores:
        return Summary(record={"scores_fitted": 0})
    judged = [check["passed"] for check in n.checks if check["passed"] is not None]
    lines = [
        (n.cases, f"{plural(n.cases, 'case')} scored on {counted(n.questions, 'question')}"),
        (n.doubtful, "with a score in doubt, where another reader would help"),
        (n.scores - n.unconverged, f"of {counted(n.scores, 'score')} converged"),
        (sum(judged), f"of {counted(len(judged), 'check')} on hidden ratings passed in fit_checks")
        if judged
        else (0, "checks on hidden ratings: too few cases have a second reader"),
        *[(n.flagged, f"of {counted(n.readers, 'reader')} flagged in reader_habits")]
        * bool(n.readers),
    ]
    query = (
        "select case_id, question, score, low, high from {schema}case_scores order by 3 limit 10"
    )
    return Summary(
        lines,
        unconverged=n.unconverged,
        warnings=[*_warn(n)],
        suggestion=("the lowest scores", query),
        record={"scores_fitted": 0},
    )


def _warn(n: SimpleNamespace) -> Iterator[str]:
    if n.unconverged:
        yield (
            f"{counted(n.unconverged, 'score')} did not converge, on {listed(n.unconverged_on)}. "
            "They are flagged in case_scores.converged. Raise --draws for firmer numbers."
        )
    if failed := [check for check in n.checks if check["passed"] is False]:
        findings = [
            f"on {quoted(check['question'])}, {_FINDINGS[check['name']].format(**check)}"
            for check in failed[:3]
        ]
        yield (
            f"{counted(len(failed), 'check')} of ratings failed: {some(findings, len(failed))}. "
            "Take those intervals as rough. If the readers are of unlike kinds, such as people and "
            "models, name the ones whose view you want with --trusted."
        )
