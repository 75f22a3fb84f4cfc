"""What stands published of the matches, and what can't be known from them."""

from plausibly.models.protocol import Options, Summary
from plausibly.warehouse.staging import Published
from plausibly.wording import counted, listed, plural

_WORTH_SAYING = 1.1  # times as wide


def summarise_boards(published: Published, options: Options) -> Summary:
    """Count the labels and boards."""
    n = published.row("summaries/leaderboard")
    if not n.labels:
        return Summary(record={"matches_fitted": 0})
    widened = f", with intervals {n.widening:.1f} times as wide for shared prompts"
    dated = f" as of {n.latest}, drifting {n.drift:.0f} points in a year" if n.drift else ""
    lines = [
        (
            n.labels,
            f"{plural(n.labels, 'label')} on the leaderboard{dated}"
            + widened * (n.widening >= _WORTH_SAYING),
        ),
        (n.boards, f"further {plural(n.boards, 'board')}"),
        (n.forecasts, f"{plural(n.forecasts, 'match')} predicted"),
        (n.dissenters, f"of {counted(n.readers, 'judge')} at odds with the rest"),
        (n.flagged, f"{plural(n.flagged, 'judge')} flagged in reader_quality"),
    ]
    warnings = []
    if n.groups > 1:
        warnings.append(
            f"The labels fall into {n.groups:,} groups that never met, and have no order between "
            "them. So leaderboard has only a group_rank within each linked_group, and next_matches "
            f"suggests links. Outside the largest are {listed(n.apart)}."
        )
    if n.unmeasured:
        warnings.append(
            f"Left out {counted(len(n.unmeasured), 'effect')} that can't be told from the "
            f"strengths or from another effect: {listed(n.unmeasured)}. To measure one, let it "
            "vary between matches of the same labels, as by swapping their sides."
        )
    if n.failed:
        warnings.append(
            f"The win chances failed {counted(len(n.failed), 'check')} on hidden matches: "
            f"{listed(n.failed)}. See fit_checks. A board or an effect for what the results "
            "depend on may mend that."
        )
    if n.unconverged:
        warnings.append(
            f"{counted(len(n.unconverged), 'board')} did not converge: {listed(n.unconverged)}. "
            "See leaderboard.converged. Raise --draws for firmer numbers."
        )
    query = (
        "select rank, label, rating, low, high, best_rank, worst_rank from {schema}leaderboard "
        "where board = 'all' order by linked_group, group_rank limit 20"
    )
    return Summary(
        [line for line in lines if line[0]],
        unconverged=len(n.unconverged),
        warnings=warnings,
        suggestion=("the leaderboard", query),
        record={"matches_fitted": 0},
    )
