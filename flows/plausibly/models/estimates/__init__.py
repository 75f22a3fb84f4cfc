"""Segments. They are stored as they are, and the views estimate each one's rates and scores."""

import math
from collections.abc import Iterator
from types import SimpleNamespace

from plausibly.ingest.tables import SEGMENTS
from plausibly.models.protocol import Model, Options, Staged, Summary
from plausibly.models.spellings import merge_spellings, warn_of_spellings
from plausibly.warehouse.history import History
from plausibly.warehouse.staging import Published, Staging
from plausibly.warehouse.steps import Steps
from plausibly.wording import counted, listed, plural

# Advice on gold aims at a 90% interval that reaches this share of a scale, in a study of so many.
_REACH, _LEAST_CASES = 0.03, 100


class EstimateModel(Model[Options]):
    """Cleans the segments, and samples nothing."""

    options = Options
    only = None
    noun = "segment"
    inputs = (SEGMENTS,)
    outputs = "estimates", "estimate_differences", "reader_overlaps", "gold_plan"
    history = (History("case_segments"),)
    stands_alone = False

    def stage(self, staging: Staging, options: Options) -> Staged:
        """Give each segment one spelling, and each case one cluster."""
        given = staging.answers(SEGMENTS)
        names = merge_spellings(staging, given, "segment")
        steps = Steps(staging, "staging/segments", given=given, names=names)
        segments, n = steps.save("case_segments"), steps.row("tally")
        warnings = warn_of_spellings(staging, names, "segment")
        if n.in_two_clusters:
            warnings.append(
                f"Took the first by name of several clusters for {listed(n.in_two_clusters)}. "
                "Give a case one cluster, on all its rows of segments."
            )
        return Staged(
            segments.n_rows,
            cleaned={"case_segments": segments},
            warnings=warnings,
            status=[f"{counted(n.cases, 'case')} in {counted(n.segments, 'segment')}"],
        )

    def summarise(self, published: Published, options: Options) -> Summary:
        """Count the segments, say what each panel is worth, and how much gold would help."""
        n = published.row("summaries/estimates")
        lines = [(n.segments, f"{plural(n.segments, 'segment')} in estimates")] * bool(n.segments)
        lines += [
            (
                round(panel["readers"]),
                f"readers of a case's {panel['source']} are worth {panel['worth']:.1f} who err "
                "independently: see reader_overlaps",
            )
            for panel in n.panels
        ]
        query = (
            "select segment, label, question, estimate, low, high, basis from {schema}estimates "
            "order by question, label, estimate desc limit 20"
        )
        warnings = []
        if n.empty_segments:
            warnings.append(
                f"No ranked or rated case, and no document, is in {listed(n.empty_segments)}, so "
                "estimates has no row there. Check that segments spells each case_id as they do."
            )
        return Summary(
            lines,
            warnings=warnings,
            suggestion=("each segment's estimates", query) if n.segments else None,
            advice=" ".join(_advise(n)) or None,
        )


def _advise(n: SimpleNamespace) -> Iterator[str]:
    def needed(variance: float, n_cases: int) -> int:
        return min(10 * math.ceil(variance * (1.645 / _REACH) ** 2 / 10) or 10, n_cases)

    if n.cases >= _LEAST_CASES:
        gold = needed(n.error_rate, n.cases)
        yield (
            f"The shares in estimates rest on the readers alone. Gold for the cases of "
            f"gold_plan({gold}) would correct each overall share to within about {_REACH:g}."
        )
    if n.rated_cases >= _LEAST_CASES:
        gold = needed(n.rating_variance, n.rated_cases)
        yield (
            f"The mean scores in estimates are the readers' own view. If you want another's, have "
            f"them rate the cases of gold_plan({gold}), and name them with --trusted. That would "
            f"correct each overall mean to within {_REACH:.0%} of its scale."
        )
