"""What stands published of the cases, their readers and their checks, in words."""

from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any

from plausibly.models.protocol import Summary
from plausibly.models.rankings.learning import LEAST_CASES
from plausibly.models.rankings.options import RankingOptions
from plausibly.warehouse.sql import CLEAR
from plausibly.warehouse.staging import Published
from plausibly.wording import counted, plural, quoted, some

_Check = Mapping[str, Any]  # a row of fit_checks
_FINDINGS = {
    "first_choice": "a hidden reader put the case's label first {observed:.1%} of the time, where "
    "the model claimed {claimed:.1%}",
    "unlisted": "a hidden reader put an unlisted label first {observed:.1%} of the time, where the "
    "model claimed {claimed:.1%}",
    "log_loss": "hidden readers' first choices had a log loss of {observed:.2f}, where the model "
    "expected {claimed:.2f}",
    "gold": "{observed:.1%} of the labels matched the gold, at a certainty of {claimed:.1%}",
}


def summarise_cases(published: Published, options: RankingOptions) -> Summary:
    """Count the cases by their standing, and say what learning and checking found."""
    n = published.row("summaries/cases")
    record = {
        "cases_fitted": 0,
        "cases_reused": n.cases,
        "cases_removed": 0,
        "rankings_rejected": 0,
    }
    if not n.cases:
        return Summary(record=record)
    lines = [
        (n.clear, f"{plural(n.clear, 'case')} with a clear label (certainty {CLEAR} or more)"),
        (n.doubtful, "in doubt, where another reader would help"),
        (n.read_once, "with one reader only, however certain it looks"),
        *[(n.contradicted, "whose label contradicts the gold")] * bool(n.contradicted),
        *[(n.tied, "tied for first place")] * bool(n.tied),
        (n.cases - n.unconverged, f"of {n.cases:,} converged"),
        (n.cases, _name_model(n, options)),
    ]
    if n.is_checked:
        lines.append(_count_checks(n.checks))
    if n.is_learned:
        found = published.row("summaries/learning")
        lines.append((found.overturned, "with another label than the readers' vote"))
        if found.readers:
            readers = counted(found.readers, "reader")
            lines.append((found.flagged, f"of {readers} flagged in reader_quality"))
    query = "select case_id, label, certainty from {schema}case_labels order by 3 limit 10"
    return Summary(
        lines,
        unconverged=n.unconverged,
        warnings=[*_warn_of_cases(n), *_warn_of_checks(n)],
        suggestion=("the least certain cases", query),
        advice=_advise(n),
        record=record | {"learned": n.is_learned},
    )


def _name_model(n: SimpleNamespace, options: RankingOptions) -> str:
    if n.is_learned:
        model = "fitted with what was learned across cases"
        if n.gain is None:
            return model
        return f"{model}, which predicts hidden readers {'better' if n.gain > 0 else 'no better'}"
    if n.gain is not None:
        return "fitted one by one, which predicts hidden readers clearly better than learning does"
    if options.learns is None and n.cases - n.read_once < LEAST_CASES and not n.has_gold:
        return (
            f"fitted one by one: learning needs gold, or {LEAST_CASES} cases with a second reader"
        )
    return "fitted one by one, as the options ask"


def _warn_of_cases(n: SimpleNamespace) -> Iterator[str]:
    if n.unconverged:
        names = some([quoted(case) for case in n.first_unconverged], n.unconverged)
        yield (
            f"{counted(n.unconverged, 'case')} did not converge: {names}. They are flagged in "
            "case_labels.converged. Raise --draws for firmer numbers."
        )


def _count_checks(checks: list[_Check]) -> tuple[int, str]:
    judged = {check["name"]: check["passed"] for check in checks if check["passed"] is not None}
    if not judged:
        return 0, "checks of the fit: too few cases have a second reader or gold"
    against = "" if "gold" in judged else ", against readers and not against the truth"
    return sum(judged.values()), f"of {counted(len(judged), 'check')} passed in fit_checks{against}"


def _warn_of_checks(n: SimpleNamespace) -> list[str]:
    lines = [
        f"The check {check['name']} failed: {_FINDINGS[check['name']].format(**check)}."
        for check in n.checks
        if check["passed"] is False
    ]
    remedy = "Run with --learn, which fits its probabilities to the data."
    if n.is_learned or n.gain is not None:
        remedy = (
            "Don't take these probabilities at face value. Gold for 50 or more random cases "
            "calibrates certainty (`plausibly load gold`). Unlike kinds of case fit better apart."
        )
    return ["\n".join([*lines, remedy])] if lines else []


def _advise(n: SimpleNamespace) -> str | None:
    if n.has_gold and not n.is_learned:
        return (
            "This run left the gold out. With --learn, or with no options, it would use the gold."
        )
    if n.is_learned and not n.has_gold:
        return (
            "Readers who err together look right. To check the labels against the truth, load gold "
            "for 50 random cases (`plausibly load gold`)."
        )
    return None
